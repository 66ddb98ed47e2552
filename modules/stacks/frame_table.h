/* Finds the entry of .eh_frame for an address (Linux Standard Base, "Exception Frames"). */
#ifndef STACKS_FRAME_TABLE_H
#define STACKS_FRAME_TABLE_H

#include "memory.h"

typedef struct span {
    uintptr_t start;
    uintptr_t end;
} span_t;

/* A function's FDE, with what it takes from its CIE. */
typedef struct frame_entry {
    span_t code;
    span_t common_rules;
    span_t rules;
    uint64_t code_unit;
    int64_t data_unit;
    uint64_t return_register;
    bool is_signal; /* its caller was interrupted */
} frame_entry_t;

bool frame_table_find(uintptr_t address, frame_entry_t *entry);

#endif
