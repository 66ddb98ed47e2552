# PnMPI's interface; docs/pnmpi.md tells how the parts fit.
PNMPI_VERSION := 1 8 1
PNMPI_PROTOTYPES := $(MPIS:%=$(BUILD)/gen/%/prototypes.tsv)
PNMPI_CALLS := $(BUILD)/gen/pnmpi-calls.def
PNMPI_CONFIG := $(BUILD)/gen/pnmpi-config.h
PNMPI_RUNTIME := $(BUILD)/lib/strata/libpnmpi-runtime.so

pnmpi_objects = $(call objects,$(wildcard pnmpi/$(1)/*.c pnmpi/$(1)/*_$(STUBS).S))
PNMPI_RUNTIME_OBJECTS := $(call pnmpi_objects,runtime)
PNMPI_ADAPTER_OBJECTS := $(call pnmpi_objects,adapter)
PNMPI_LIBRARY_OBJECTS := $(call objects,$(addprefix pnmpi/,\
    library/library library/trace adapter/services adapter/caller))
PNMPI_COMMAND_OBJECTS := $(call pnmpi_objects,commands)
PNMPI_PLACEHOLDERS := $(patsubst %,$(BUILD)/obj/pnmpi/library/%-names.o,pnmpi pnmpif)

PNMPI_FILES := $(addprefix $(BUILD)/,bin/pnmpi bin/pnmpi-patch lib/pnmpi-modules/README \
    include/pnmpi-config.h include/pnmpi/xmpi.h include/pnmpi/newstack.h \
    $(addprefix lib/strata/,pnmpi-adapter.so pnmpi-adapter.a libpnmpi-runtime.so pnmpi-runtime.a) \
    $(foreach suffix,so.1 so a,lib/libpnmpi.$(suffix) lib/libpnmpif.$(suffix)) \
    share/cmake/PnMPI/PnMPIConfig.cmake share/cmake/PnMPI/PnMPIConfigVersion.cmake)
ALL += $(PNMPI_FILES)
INSTALLED += $(PNMPI_FILES)

.PHONY: pnmpi
pnmpi: $(PNMPI_FILES) $(patsubst %,$(BUILD)/%,$(wildcard include/*.h include/*/*.h))

$(PNMPI_CALLS): pnmpi/calls.awk $(PNMPI_PROTOTYPES) $(BUILD)/gen/functions.def
	$(AWK) -f $^ >$@

$(BUILD)/gen/pnmpi/%.h: pnmpi/headers.awk $(PNMPI_PROTOTYPES)
	@mkdir -p $(@D)
	$(AWK) -v header=$* -f $^ >$@

PNMPI_FILL = sed -e 's/@MAJOR@/$(word 1,$(PNMPI_VERSION))/; s/@MINOR@/$(word 2,$(PNMPI_VERSION))/' \
    -e 's/@PATCH@/$(word 3,$(PNMPI_VERSION))/' \
    -e $(call quoted,s|@PREFIX@|$(subst |,\|,$(subst &,\&,$(subst ",\\",$(subst \,\\\\,$(PREFIX)))))|)

# Its time changes only with its contents, which follow PREFIX.
$(PNMPI_CONFIG): pnmpi/pnmpi-config.h.in FORCE
	@mkdir -p $(@D)
	@$(PNMPI_FILL) $< >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

$(addprefix $(BUILD)/include/,pnmpi-config.h pnmpi/xmpi.h pnmpi/newstack.h): \
    $(BUILD)/include/%: $(BUILD)/gen/%
	@mkdir -p $(@D)
	@cp $< $@

$(BUILD)/share/cmake/PnMPI/%: pnmpi/cmake/%.in pnmpi/build.mk
	@mkdir -p $(@D)
	$(PNMPI_FILL) $< >$@

$(BUILD)/lib/pnmpi-modules/README:
	@mkdir -p $(@D)
	echo 'Strata looks here last for the NAME.so of a line "module NAME".' >$@

$(PNMPI_RUNTIME_OBJECTS) $(PNMPI_ADAPTER_OBJECTS) $(PNMPI_LIBRARY_OBJECTS): $(PNMPI_CALLS)
$(call objects,pnmpi/commands/pnmpi pnmpi/library/archive): $(PNMPI_CONFIG)
$(BUILD)/obj/pnmpi/%.o: private EXTRA_CFLAGS = -I$(BUILD)/gen $(PNMPI_CFLAGS) \
    $(if $(wildcard pnmpi/adapter/fast_$(STUBS).S),-DPNMPI_ASSEMBLY)
$(PNMPI_ADAPTER_OBJECTS) $(PNMPI_RUNTIME_OBJECTS): PNMPI_CFLAGS := -ffunction-sections -fdata-sections
# Thousands of one-line functions. Unoptimised, the one for MPI_Pcontrol, which has more parameters
# than its caller passes, may store into that caller's frame.
$(call objects,pnmpi/adapter/forwarders): PNMPI_CFLAGS += -g0 -O2
$(call objects,pnmpi/library/trace): PNMPI_CFLAGS := -g0 -O1

$(BUILD)/gen/pnmpi-placeholders.def: $(BUILD)/gen/functions.def
	grep -viE ' mpi_(session_)?finalize' $< >$@

$(PNMPI_PLACEHOLDERS): $(BUILD)/obj/pnmpi/library/%-names.o: pnmpi/library/placeholders.c \
    $(BUILD)/gen/pnmpi-placeholders.def
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -I$(BUILD)/gen $(if $(filter pnmpif,$*),-DWITH_FORTRAN) -c $< -o $@

# It does not name libstrata.so, since the core may be part of the program.
$(PNMPI_RUNTIME): $(PNMPI_RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),-z,nodelete $^ -pthread -ldl -o $@

$(BUILD)/lib/strata/pnmpi-adapter.so: $(PNMPI_ADAPTER_OBJECTS) $(PNMPI_RUNTIME)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -s -Wl,-Bsymbolic-functions,-rpath,'$$ORIGIN' $^ -o $@

$(BUILD)/lib/strata/pnmpi-adapter.a: $(PNMPI_ADAPTER_OBJECTS)
$(BUILD)/lib/strata/pnmpi-runtime.a: $(PNMPI_RUNTIME_OBJECTS)
$(BUILD)/lib/libpnmpi.a $(BUILD)/lib/libpnmpif.a: $(BUILD)/obj/pnmpi/whole.o
$(filter %.a,$(PNMPI_FILES)):
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) rcs $@ $^

$(filter %.so.1,$(PNMPI_FILES)): $(BUILD)/lib/lib%.so.1: $(BUILD)/obj/pnmpi/library/%-names.o \
    $(PNMPI_LIBRARY_OBJECTS) $(PNMPI_RUNTIME) $(BUILD)/lib/libstrata.so
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),--filter=libstrata.so,-z,nodelete \
	    -Wl,-rpath,'$$ORIGIN:$$ORIGIN/strata',--no-as-needed $^ -ldl -o $@

$(BUILD)/lib/libpnmpi.so $(BUILD)/lib/libpnmpif.so: %: %.1
	ln -sf $(<F) $@

# One object with only the interface global, so that no inner name meets one of the program's.
$(BUILD)/obj/pnmpi/whole.o: $(CORE_OBJECTS) $(PNMPI_RUNTIME_OBJECTS) $(PNMPI_LIBRARY_OBJECTS) \
    $(call objects,pnmpi/library/archive) $(CORE_ARCHIVES)
	$(LD) -r $^ -o $@
	$(OBJCOPY) --localize-hidden $@

$(BUILD)/bin/pnmpi: $(call objects,pnmpi/commands/pnmpi)
$(BUILD)/bin/pnmpi-patch: $(filter-out %/pnmpi.o,$(PNMPI_COMMAND_OBJECTS))
$(BUILD)/bin/pnmpi $(BUILD)/bin/pnmpi-patch:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@
