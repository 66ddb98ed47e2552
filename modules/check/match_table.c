/* Linear probing. A removal moves later keys back, so it leaves no mark. */
#include "match_table.h"

#include <stdlib.h>

static size_t home_of(const match_table_t *table, uint64_t key)
{
    return (size_t)((key ^ key >> 29) * 0x9e3779b97f4a7c15U >> 32) & (table->capacity - 1);
}

static match_slot_t *slot_of(const match_table_t *table, uint64_t key)
{
    size_t place = home_of(table, key);
    while (table->slots[place].key != key && table->slots[place].key != 0)
        place = (place + 1) & (table->capacity - 1);
    return &table->slots[place];
}

void *match_table_get(const match_table_t *table, uint64_t key)
{
    return table->count > 0 ? slot_of(table, key)->value : NULL;
}

static bool grow(match_table_t *table)
{
    match_table_t larger = {NULL, table->capacity > 0 ? 2 * table->capacity : 64, table->count};
    larger.slots = calloc(larger.capacity, sizeof(match_slot_t));
    if (larger.slots == NULL)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].key != 0)
            *slot_of(&larger, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = larger;
    return true;
}

bool match_table_put(match_table_t *table, uint64_t key, void *value)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return false;
    match_slot_t *slot = slot_of(table, key);
    table->count += slot->key == 0;
    *slot = (match_slot_t){key, value};
    return true;
}

void *match_table_take(match_table_t *table, uint64_t key)
{
    match_slot_t *slot = table->count > 0 ? slot_of(table, key) : NULL;
    if (slot == NULL || slot->key == 0)
        return NULL;
    void *value = slot->value;
    size_t mask = table->capacity - 1, hole = (size_t)(slot - table->slots);
    for (size_t next = (hole + 1) & mask; table->slots[next].key != 0; next = (next + 1) & mask) {
        if (((next - home_of(table, table->slots[next].key)) & mask) >= ((next - hole) & mask)) {
            table->slots[hole] = table->slots[next];
            hole = next;
        }
    }
    table->slots[hole] = (match_slot_t){0};
    table->count--;
    return value;
}

void match_table_clear(match_table_t *table)
{
    free(table->slots);
    *table = (match_table_t){0};
}
