/* A hash table that only grows, so that readers need no lock. */
#ifndef TYPES_TABLE_H
#define TYPES_TABLE_H

#include <stdatomic.h>
#include <strata/base.h>

enum {
    TABLE_BITS = 11
};

/* All zero is empty. */
typedef struct table {
    struct table_entry *_Atomic buckets[1 << TABLE_BITS];
} table_t;

/* The `size` bytes of this key, which start as zeros and never move. NULL without memory. */
void *table_get(table_t *table, uint64_t key, size_t size);

/* Makes room for one more item in an array that has `count`, and grows by doubling. `items` is the
 * address of its pointer. */
bool array_grow(void *items, size_t count, size_t size);

#endif
