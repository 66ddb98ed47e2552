# The stubs are in assembly where there is some, and else in C. STUBS=portable asks for the latter.
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
STUBS ?= $(if $(wildcard core/entry/stubs_$(MACHINE).S),$(MACHINE),portable)
STUB_SOURCES := $(if $(filter portable,$(STUBS)),core/entry/stubs_portable.c,\
    core/entry/stubs_assembly.c core/entry/stubs_$(STUBS).S)

COMMON_OBJECTS := $(call objects,$(STUB_SOURCES) \
    $(filter-out core/entry/stubs_% core/preloaded/% core/prelinked/%,$(wildcard core/*/*.c)))
CORE_OBJECTS := $(COMMON_OBJECTS) $(call objects,$(wildcard core/preloaded/*.c))
PRELINKED_OBJECTS := $(COMMON_OBJECTS) $(call objects,$(wildcard core/prelinked/*.c))
CORE_ARCHIVES := $(patsubst %,$(BUILD)/obj/lib%.a,config record patcher)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

CORE_FILES := $(addprefix $(BUILD)/lib/,libstrata.so strata/prelinked-core.o pkgconfig/strata.pc)
ALL += $(CORE_FILES)
INSTALLED += $(CORE_FILES)

$(BUILD)/gen/functions.def: core/list-functions $(BUILD)/found.mk
	@mkdir -p $(@D)
	core/list-functions $(foreach mpi,$(MPIS),$(MPILIB_$(mpi))) >$@

$(CORE_OBJECTS) $(PRELINKED_OBJECTS): $(BUILD)/gen/functions.def
$(CORE_OBJECTS) $(PRELINKED_OBJECTS): EXTRA_CFLAGS := -I$(BUILD)/gen

# Unoptimised, a function with more parameters than its caller passed may store into that caller's frame.
$(call objects,core/entry/stubs_portable.c): EXTRA_CFLAGS += -O2 -g0

$(BUILD)/obj/%.o: %.S
	@mkdir -p $(@D)
	$(CC) -I. -I$(BUILD)/gen -MMD -MP $(CPPFLAGS) -c $< -o $@

$(BUILD)/lib/libstrata.so: $(CORE_OBJECTS) $(CORE_ARCHIVES) core/exports.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libstrata.so,-z,nodelete,-Bsymbolic-functions \
	    -Wl,--version-script,core/exports.map $(CORE_OBJECTS) $(CORE_ARCHIVES) -pthread -ldl -o $@

# It becomes part of other people's programs, so none of its inner names may meet theirs.
$(BUILD)/lib/strata/prelinked-core.o: $(PRELINKED_OBJECTS) $(CORE_ARCHIVES)
	@mkdir -p $(@D)
	$(CC) -r -nostdlib $^ -o $@
	$(OBJCOPY) --strip-debug --wildcard -G 'strata_*' -G 'MPI*' -G 'mpi_*_' -G 'mpix_*_' -G '__wrap_*' $@

$(BUILD)/lib/pkgconfig/strata.pc: core/strata.pc.in include/strata/base.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@
