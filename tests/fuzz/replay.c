/* Drives a fuzz target without libFuzzer, and so with any compiler.
 * Usage: TARGET ROUNDS FILE... runs each file, and then ROUNDS seeded mutants of it. */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma weak LLVMFuzzerCustomMutator

enum {
    CAPACITY = 4 << 20,
    GENERATIONS = 4, /* of mutants, before the next one comes from the file again */
};

static unsigned short state[3];
static uint8_t original[CAPACITY], mutant[CAPACITY];

static size_t below(size_t bound)
{
    return (size_t)nrand48(state) % bound;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity)
{
    if (size == 0)
        return 0;
    size_t at = below(size), span = 1 + below(size - at < 16 ? size - at : 16), way = below(3);
    if (way == 0 && size + span <= capacity) {
        memmove(data + at + span, data + at, size - at);
        return size + span;
    }
    if (way == 1) {
        memmove(data + at, data + at + span, size - at - span);
        return size - span;
    }
    data[at] = (uint8_t)below(256);
    return size;
}

static void replay(FILE *file, unsigned long rounds)
{
    size_t original_size = fread(original, 1, CAPACITY, file), size = 0;
    REQUIRE(feof(file));
    LLVMFuzzerTestOneInput(original, original_size);
    for (unsigned long round = 0; round < rounds; round++) {
        if (round % GENERATIONS == 0)
            memcpy(mutant, original, size = original_size);
        size = LLVMFuzzerCustomMutator != NULL
                   ? LLVMFuzzerCustomMutator(mutant, size, CAPACITY, (unsigned)nrand48(state))
                   : LLVMFuzzerMutate(mutant, size, CAPACITY);
        LLVMFuzzerTestOneInput(mutant, size);
    }
}

/* The target leaves the working directory, so the files need absolute names. */
int main(int argc, char **argv)
{
    REQUIRE(argc > 2);
    for (int i = 2; i < argc; i++) {
        dprintf(STDERR_FILENO, "replaying %s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file != NULL);
        replay(file, strtoul(argv[1], NULL, 10));
        fclose(file);
    }
    return 0;
}
