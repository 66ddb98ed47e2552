/* Reads stacks and unwind tables, any of which may be gone or hold garbage. Like all of the
 * unwinder, it is for the one thread that is sampling. */
#ifndef STACKS_MEMORY_H
#define STACKS_MEMORY_H

#include <strata/peril.h>

/* Forgets all that has been read. */
void memory_reset(void);

/* The same, and copies the stack above `sp` at once, before its thread can wake. */
void memory_copy_stack(uintptr_t sp);

/* Whether the stack was read beyond that copy since. */
bool memory_left_copy(void);

bool memory_read(void *into, uintptr_t from, size_t size);
bool memory_read_stack(uintptr_t *word, uintptr_t from);

/* NULL if the address is in no binary. Valid until the next call. */
const strata_binary_t *memory_binary(uintptr_t address);

/* Decodes DWARF's numbers. A failed read sets `failed` and gives zeros. */
typedef struct reader {
    uintptr_t at;
    bool failed;
} reader_t;

uint64_t reader_fixed(reader_t *reader, size_t size);
int64_t reader_signed(reader_t *reader, size_t size);
uint64_t reader_uleb(reader_t *reader);
int64_t reader_sleb(reader_t *reader);

#endif
