/* A hash table from byte strings to fixed-size values, kept in order of insertion. */
#ifndef TOOL_REPORT_BASE_MAP_H
#define TOOL_REPORT_BASE_MAP_H

#include <strata/base.h>

/* All zero is an empty map. */
typedef struct map {
    struct map_entry **entries;
    size_t count;
    struct map_entry **buckets;
    size_t bucket_count;
} map_t;

/* The key's value, which is zeroed if it is new and never moves. `added` may be NULL. A key that is
 * a structure must have no padding. */
void *map_get(map_t *map, const void *key, size_t key_size, size_t value_size, bool *added);

/* The same, or NULL if the key is not there. */
void *map_find(const map_t *map, const void *key, size_t key_size);

/* The value that was added `index`-th, from 0. */
void *map_at(const map_t *map, size_t index);

/* An array of pointers to all values, for the caller to free. `compare` gets two of its items. */
void *map_sorted(const map_t *map, int (*compare)(const void *, const void *));

void map_free(map_t *map);

#endif
