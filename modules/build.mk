# Each folder with C files is a module, built once per MPI. A folder may also hold:
#   NAME.awk   a generator: it reads the folder's *.txt and then the MPI's prototypes (see
#              prototypes.awk), and prints one more C file of the module; it may use signature.awk
#   module.mk  settings, such as MODULE_LIBS_<folder>
MODULES := $(sort $(patsubst modules/%/,%,$(dir $(wildcard modules/*/*.c))))
AWK ?= awk

include $(wildcard modules/*/module.mk)

# Usage: $(call mpi_rules,MPI)
define mpi_rules
$(BUILD)/gen/$(1)/prototypes.tsv: modules/prototypes.awk modules/whole_mpi.h $(MPILIB_$(1)) \
    $(BUILD)/found.mk
	@mkdir -p $$(@D)
	$(MPICC_$(1)) -E -x c modules/whole_mpi.h >$$(@D)/mpi.i
	nm -D --defined-only $(MPILIB_$(1)) >$$(@D)/symbols.txt
	$(AWK) -f $$< $$(@D)/symbols.txt $$(@D)/mpi.i >$$@

$(BUILD)/obj/$(1)/%.o: modules/%.c $(BUILD)/found.mk
	@mkdir -p $$(@D)
	$(MPICC_$(1)) $$(COMPILE) -fno-plt -c $$< -o $$@

# Debugging information for a thousand one-line functions would double the time of the build.
$(BUILD)/obj/$(1)/%.o: $(BUILD)/gen/$(1)/%.c
	@mkdir -p $$(@D)
	$(MPICC_$(1)) $$(COMPILE) -fno-plt -g0 -c $$< -o $$@
endef

# Usage: $(call module_rules,MPI,MODULE)
# Linked without the MPI's wrapper, so that a module names no libmpi and loads under any library
# with the same ABI.
define module_rules
$(BUILD)/gen/$(1)/$(2)/%.c: modules/signature.awk modules/$(2)/%.awk $(wildcard modules/$(2)/*.txt) \
    $(BUILD)/gen/$(1)/prototypes.tsv
	@mkdir -p $$(@D)
	$(AWK) -f $$< -f $$(filter-out $$<,$$^) >$$@

$(1)_$(2)_OBJECTS := $(patsubst modules/%,$(BUILD)/obj/$(1)/%.o,\
    $(basename $(wildcard modules/$(2)/*.c modules/$(2)/*.awk)))

$(BUILD)/lib/strata/$(1)/$(2).so: $$($(1)_$(2)_OBJECTS)
	@mkdir -p $$(@D)
	$$(CC) -shared -pthread $$(CFLAGS) $$(LDFLAGS) $$^ $$(MODULE_LIBS_$(2)) -o $$@

# For `strata prelink`, with the libraries that it needs beside it.
$(BUILD)/lib/strata/$(1)/$(2).a: $$($(1)_$(2)_OBJECTS)
	@mkdir -p $$(@D) && rm -f $$@
	$$(AR) rcs $$@ $$^

$(BUILD)/lib/strata/$(1)/$(2).a.libs: $(wildcard modules/$(2)/module.mk)
	@mkdir -p $$(@D)
	echo '$$(MODULE_LIBS_$(2))' >$$@

$(1)_$(2)_FILES := $(addprefix $(BUILD)/lib/strata/$(1)/$(2),.so .a $(if $(MODULE_LIBS_$(2)),.a.libs))
ALL += $$($(1)_$(2)_FILES)
INSTALLED += $$($(1)_$(2)_FILES)
endef

$(foreach mpi,$(MPIS),$(eval $(call mpi_rules,$(mpi))) \
    $(foreach module,$(MODULES),$(eval $(call module_rules,$(mpi),$(module)))))

.PHONY: modules
modules: $(foreach mpi,$(MPIS),$(MODULES:%=$(BUILD)/lib/strata/$(mpi)/%.so))
