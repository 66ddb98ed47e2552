MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
CORE_OBJECTS := $(call objects,$(wildcard core/*/*.c) core/entry/stubs_$(MACHINE).S)
CORE_ARCHIVES := $(patsubst %,$(BUILD)/obj/lib%.a,config record patcher)

ALL += $(BUILD)/lib/libstrata.so $(BUILD)/lib/pkgconfig/strata.pc
INSTALLED += $(BUILD)/lib/libstrata.so $(BUILD)/lib/pkgconfig/strata.pc

$(BUILD)/gen/functions.def: core/list-functions $(BUILD)/found.mk
	@mkdir -p $(@D)
	core/list-functions $(foreach mpi,$(MPIS),$(MPILIB_$(mpi))) >$@

$(CORE_OBJECTS): $(BUILD)/gen/functions.def
$(CORE_OBJECTS): EXTRA_CFLAGS := -I$(BUILD)/gen

$(BUILD)/obj/%.o: %.S
	@mkdir -p $(@D)
	$(CC) -I. -I$(BUILD)/gen -MMD -MP $(CPPFLAGS) -c $< -o $@

$(BUILD)/lib/libstrata.so: $(CORE_OBJECTS) $(CORE_ARCHIVES) core/exports.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libstrata.so,-z,nodelete,-Bsymbolic-functions \
	    -Wl,--version-script,core/exports.map $(CORE_OBJECTS) $(CORE_ARCHIVES) -pthread -ldl -o $@

$(BUILD)/lib/pkgconfig/strata.pc: core/strata.pc.in include/strata/base.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@
