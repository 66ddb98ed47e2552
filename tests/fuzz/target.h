/* What a fuzz target defines, and what its driver gives it: libFuzzer, or else replay.c. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* Ends the process as a crash would, so that the driver keeps the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : target_fail(#condition, __FILE__, __LINE__))
_Noreturn void target_fail(const char *condition, const char *file, int line);

/* Makes an empty folder the working directory. It is removed when the process exits. */
void target_enter_scratch(void);

void target_write(const char *path, const void *bytes, size_t size);

#endif
