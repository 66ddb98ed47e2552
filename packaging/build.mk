# What an installation has beside the programs: the manual, and files for CMake and `module load`.
DOCUMENTS := $(addprefix $(BUILD)/share/doc/strata/,README.md LICENSE \
    $(filter-out examples/demo,$(shell find docs examples -type f)))
CMAKE_FILES := $(addprefix $(BUILD)/share/cmake/Strata/,StrataConfig.cmake StrataConfigVersion.cmake)
MODULEFILE := $(BUILD)/share/modulefiles/strata/$(VERSION)
ALL += $(DOCUMENTS) $(CMAKE_FILES) $(MODULEFILE)
INSTALLED += $(DOCUMENTS) $(CMAKE_FILES) $(MODULEFILE)

$(DOCUMENTS): $(BUILD)/share/doc/strata/%: %
	@mkdir -p $(@D)
	@cp $< $@

$(CMAKE_FILES): $(BUILD)/share/cmake/Strata/%: packaging/cmake/%.in include/strata/base.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

$(MODULEFILE): packaging/modulefile.in
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

# These come from the commands that were just built, which a build for another machine cannot run.
ifneq ($(MANUAL),no)
REFERENCE := $(BUILD)/share/doc/strata/reference.md
ALL += $(REFERENCE)
INSTALLED += $(REFERENCE) $(addprefix $(BUILD)/share/,man bash-completion)

$(REFERENCE): $(wildcard packaging/manual/*) $(addprefix $(BUILD)/bin/,strata pnmpi pnmpi-patch) \
    $(PRESETS) $(foreach mpi,$(MPIS),$(MODULES:%=$(BUILD)/lib/strata/$(mpi)/%.so))
	@mkdir -p $(@D)
	AWK='$(AWK)' packaging/manual/generate $(BUILD) $(firstword $(MPIS))
endif
