# The generator of simulated runs, for bench/million and the tests. It is not installed.
SIMULATOR_SOURCES := $(filter-out %/program.c,$(wildcard bench/simulator/*.c)) \
    core/run/codec.c core/prelinked/zlib.c
ALL += $(BUILD)/bench/simulator

$(BUILD)/bench/simulator: $(call objects,$(SIMULATOR_SOURCES)) \
    $(patsubst %,$(BUILD)/obj/lib%.a,tool config record patcher)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@
