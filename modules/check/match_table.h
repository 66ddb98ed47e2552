/* A map from numbers other than 0 to pointers other than NULL, whose keys come and go. */
#ifndef CHECK_MATCH_TABLE_H
#define CHECK_MATCH_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

typedef struct match_slot {
    uint64_t key;
    void *value;
} match_slot_t;

typedef struct match_table {
    match_slot_t *slots;
    size_t capacity, count;
} match_table_t;

void *match_table_get(const match_table_t *table, uint64_t key);

/* False without memory. */
bool match_table_put(match_table_t *table, uint64_t key, void *value);

/* Removes the key, and returns what it had or NULL. */
void *match_table_take(match_table_t *table, uint64_t key);

void match_table_clear(match_table_t *table);

#pragma GCC visibility pop

#endif
