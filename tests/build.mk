# Each tests/*/NAME_test.c is a cmocka program. It may call whatever the archives hold.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/unit/%,$(wildcard tests/*/*_test.c))
UNIT_ARCHIVES := $(patsubst %,$(BUILD)/obj/lib%.a,tool config record patcher)

$(BUILD)/unit/%: $(BUILD)/obj/%.o $(UNIT_ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(TOOL_LIBS) -o $@

# The judge of `hang` needs no MPI.
$(BUILD)/unit/tests/nodes/pulses_test: $(call objects,modules/hang/judge.c)
