#include "table.h"

#include <stdlib.h>
#include <strata/hash.h>
#include <string.h>

typedef struct table_entry {
    struct table_entry *next;
    uint64_t key;
    max_align_t value[];
} entry_t;

void *table_get(table_t *table, uint64_t key, size_t size)
{
    entry_t *_Atomic *bucket = &table->buckets[strata_mix(0, key) >> (64 - TABLE_BITS)];
    entry_t *fresh = NULL;
    for (entry_t *first = *bucket;;) {
        for (entry_t *entry = first; entry != NULL; entry = entry->next) {
            if (entry->key != key)
                continue;
            if (fresh != NULL)
                free(fresh);
            return entry->value;
        }
        if (fresh == NULL && (fresh = calloc(1, sizeof(*fresh) + size)) == NULL)
            return NULL;
        fresh->key = key;
        fresh->next = first;
        if (atomic_compare_exchange_strong(bucket, &first, fresh))
            return fresh->value;
    }
}

bool array_grow(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) != 0)
        return true;
    void *array;
    memcpy(&array, items, sizeof(array));
    array = reallocarray(array, count > 0 ? 2 * count : 1, size);
    if (array != NULL)
        memcpy(items, &array, sizeof(array));
    return array != NULL;
}
