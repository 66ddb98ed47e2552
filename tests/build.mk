# Each tests/*/NAME_test.c is a cmocka program. It may call whatever the archives hold.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/unit/%,$(wildcard tests/*/*_test.c))
UNIT_ARCHIVES := $(patsubst %,$(BUILD)/obj/lib%.a,tool config record patcher)

$(BUILD)/unit/%: $(BUILD)/obj/%.o $(UNIT_ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter-out %.a,$^) $(UNIT_ARCHIVES) -lcmocka $(TOOL_LIBS) -o $@

# The judge of `hang` needs no MPI.
$(BUILD)/unit/tests/nodes/pulses_test: $(call objects,modules/hang/judge.c)

.PHONY: test-asan test-tsan

test-asan: ## run the tests under AddressSanitizer and UBSan, in BUILD/asan
test-tsan: ## run the tests of threads under ThreadSanitizer, in BUILD/tsan
test-tsan: export STRATA_TEST_FILTER ?= [Tt]hread
test-asan test-tsan: test-%:
	@$(MAKE) --no-print-directory BUILD='$(BUILD)/$*' all units
	@tests/sanitizers/run '$(BUILD)/$*' $(TESTS)

SANITIZE_asan := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
# It ignores fences, which can only give it more to report.
SANITIZE_tsan := -fsanitize=thread -Wno-tsan

# The name of the build folder says which sanitizer it is for, so no build mixes two sorts of objects.
SANITIZER := $(filter asan tsan,$(notdir $(BUILD)))
ifneq ($(SANITIZER),)
INSTRUMENT := -O1 -g1 -fno-omit-frame-pointer -Wno-maybe-uninitialized $(SANITIZE_$(SANITIZER))
override CFLAGS += $(INSTRUMENT)
ifeq ($(SANITIZER),tsan)
# The command has one thread.
$(BUILD)/obj/tool/%.o: INSTRUMENT :=
# A new thread calls realloc and free, and so these hooks, before the sanitizer has a state for it.
ALLOCATOR_HOOKS := types/heap types/shadow types/pools types/wrappers check/exposure
# These read other threads' counters as they change, since a hung or dying thread can release no lock.
OBSERVERS := hang/picture hang/watchdog hang/save model/save stacks/write
# This reads what the MPI copies, on any thread, in an order that only the MPI's own atomics ensure.
COPY_HOOKS := flow/copies
UNSEEN := $(ALLOCATOR_HOOKS) $(OBSERVERS) $(COPY_HOOKS)
$(foreach mpi,$(MPIS),$(UNSEEN:%=$(BUILD)/obj/$(mpi)/%.o)): INSTRUMENT :=
endif

SANITIZER_RUNTIME := $(shell readelf -d $$($(CC) -print-file-name=lib$(SANITIZER).so) | \
    sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p')
OPTIONS_FOR_HOSTS := $(abspath $(BUILD))/obj/libsanitizer-options.so
OPTIONS_FOR_OWN := $(BUILD)/obj/sanitizer-options.o
OWN_PROGRAMS = $(addprefix $(BUILD)/,bin/% libexec/% unit/% bench/%)

# Made with the makefiles, and so before anything that links them.
$(BUILD)/found.mk: | $(OPTIONS_FOR_HOSTS) $(OPTIONS_FOR_OWN)
$(OPTIONS_FOR_HOSTS): KIND := -shared -nostdlib
$(OPTIONS_FOR_OWN): KIND := -c -DOWN_PROGRAM
$(OPTIONS_FOR_HOSTS) $(OPTIONS_FOR_OWN): tests/sanitizers/options.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -fPIC -DREPORTS='"$(abspath $(BUILD))/reports"' $(KIND) $< -o $@

$(OWN_PROGRAMS): private override LDFLAGS += $(OPTIONS_FOR_OWN)

# The runtime must precede libc in programs that were built without it. The loader puts a library's
# auxiliaries just before that library, so preloading Strata is enough.
$(BUILD)/lib/libstrata%so: private override LDFLAGS += \
    -Wl,--auxiliary=$(OPTIONS_FOR_HOSTS),--auxiliary=$(SANITIZER_RUNTIME)
endif

# Each fuzz target is linked with libFuzzer in BUILD/fuzz, and elsewhere with a driver for the tests.
FUZZERS := $(addprefix $(BUILD)/unit/tests/fuzz/,records config)
UNIT_TESTS += $(FUZZERS)
$(FUZZERS): $(call objects,tests/fuzz/target.c)
$(BUILD)/unit/tests/fuzz/records: $(call objects,tests/fuzz/frames.c)

.PHONY: units fuzz fuzzers
units: $(UNIT_TESTS)
fuzzers: $(FUZZERS)

FUZZ_SECONDS ?= 300
fuzz: all ## fuzz the readers of records, summaries and configurations, for FUZZ_SECONDS each
	@$(MAKE) --no-print-directory BUILD='$(BUILD)/fuzz' CC=clang fuzzers
	@tests/fuzz/run '$(BUILD)' $(FUZZ_SECONDS) $(FUZZ_TARGETS)

ifeq ($(notdir $(BUILD)),fuzz)
# Tracing comparisons is slow, and frames.c needs no help with numbers. Unlike GCC, Clang takes
# NULL + 0, the end of an empty array, for an overflow.
override CFLAGS += -O1 -gline-tables-only $(SANITIZE_asan) -fno-sanitize=pointer-overflow \
    -fsanitize=fuzzer -fno-sanitize-coverage=trace-cmp
$(call objects,tests/fuzz/frames.c): override CFLAGS += -fno-sanitize=all
else
$(FUZZERS): $(call objects,tests/fuzz/replay.c)
endif
