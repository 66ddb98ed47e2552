/* The frames of the calling thread's stack, with the registers that survive a call. */
#ifndef TYPES_FRAMES_H
#define TYPES_FRAMES_H

#include <strata/base.h>

enum {
    FRAME_REGISTERS = 32
};

typedef struct frame {
    uintptr_t resume; /* the return address into it */
    uintptr_t low;    /* its stack pointer */
    uintptr_t high;   /* its canonical frame address: the caller's stack pointer */
    uint32_t known;   /* a bit for each register, by its number in DWARF */
    uintptr_t registers[FRAME_REGISTERS];
} frame_t;

/* Visits from the innermost outwards, until `visit` returns false. */
void frames_visit(bool (*visit)(const frame_t *frame, void *context), void *context);

/* The register in which a function returns a pointer, or -1. */
extern const int frame_result_register;

#endif
