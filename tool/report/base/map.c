/* A hash table with open addressing. */
#include "tool/report/base/map.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct map_entry {
    uint64_t hash;
    size_t key_size;
    unsigned char *key; /* after the value */
    max_align_t value[];
} map_entry_t;

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static uint64_t word_at(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
    return word;
}

/* The last word may overlap the one before it. */
static uint64_t hash_of(const unsigned char *key, size_t size)
{
    uint64_t hash = size, last = 0;
    for (size_t at = 0; at + sizeof(last) < size; at += sizeof(last))
        hash = mix(hash, word_at(key + at));
    if (size >= sizeof(last))
        last = word_at(key + size - sizeof(last));
    else
        for (size_t at = 0; at < size; at++)
            last = last << 8 | key[at];
    return mix(hash, last);
}

/* The bucket that holds the key, or the empty one where it belongs. */
static map_entry_t **bucket_of(const map_t *map, uint64_t hash, const void *key, size_t size)
{
    for (size_t i = hash;; i++) {
        map_entry_t **bucket = &map->buckets[i & (map->bucket_count - 1)];
        const map_entry_t *entry = *bucket;
        if (entry == NULL ||
            (entry->hash == hash && entry->key_size == size && memcmp(entry->key, key, size) == 0))
            return bucket;
    }
}

static void double_buckets(map_t *map)
{
    free(map->buckets);
    map->bucket_count = map->bucket_count > 0 ? 2 * map->bucket_count : 16;
    map->buckets = heap_zeroed(map->bucket_count * sizeof(map_entry_t *));
    for (size_t i = 0; i < map->count; i++) {
        map_entry_t *entry = map->entries[i];
        *bucket_of(map, entry->hash, entry->key, entry->key_size) = entry;
    }
}

void *map_get(map_t *map, const void *key, size_t key_size, size_t value_size, bool *added)
{
    if (2 * map->count >= map->bucket_count)
        double_buckets(map);

    uint64_t hash = hash_of(key, key_size);
    map_entry_t **bucket = bucket_of(map, hash, key, key_size);
    if (added != NULL)
        *added = *bucket == NULL;
    if (*bucket == NULL) {
        map_entry_t *entry = heap_zeroed(sizeof(*entry) + value_size + key_size);
        entry->hash = hash;
        entry->key_size = key_size;
        entry->key = memcpy((unsigned char *)entry->value + value_size, key, key_size);
        HEAP_PUSH(map->entries, map->count) = entry;
        *bucket = entry;
    }
    return (*bucket)->value;
}

void *map_find(const map_t *map, const void *key, size_t key_size)
{
    map_entry_t *entry =
        map->count > 0 ? *bucket_of(map, hash_of(key, key_size), key, key_size) : NULL;
    return entry != NULL ? entry->value : NULL;
}

void *map_at(const map_t *map, size_t index)
{
    return map->entries[index]->value;
}

void *map_sorted(const map_t *map, int (*compare)(const void *, const void *))
{
    void **values = heap_zeroed(map->count * sizeof(void *));
    for (size_t i = 0; i < map->count; i++)
        values[i] = map_at(map, i);
    heap_sort(values, map->count, sizeof(void *), compare);
    return values;
}

void map_free(map_t *map)
{
    for (size_t i = 0; i < map->count; i++)
        free(map->entries[i]);
    free(map->entries);
    free(map->buckets);
    *map = (map_t){0};
}
