/* A map from MPI handles to pointers, for providers. Readers take no lock; the owner keeps writers
 * apart. A key stays once it was put, so a null value tells that its handle was freed. */
#ifndef MODULES_HANDLE_TABLE_H
#define MODULES_HANDLE_TABLE_H

#include <stdatomic.h>
#include <stdlib.h>
#include <strata/base.h>

#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))

typedef struct handle_slot {
    _Atomic uint64_t key; /* 0 in an empty slot: no handle has that value */
    void *_Atomic value;
} handle_slot_t;

typedef struct handle_slots {
    struct handle_slots *outgrown; /* kept, since a reader may still be in it */
    size_t mask, used;
    handle_slot_t items[];
} handle_slots_t;

typedef struct handle_table {
    handle_slots_t *_Atomic slots;
} handle_table_t;

/* The slot with this key, or the empty one where it belongs. */
static inline handle_slot_t *handle_slots_probe(handle_slots_t *slots, uint64_t key, bool *found)
{
    for (size_t place = (size_t)(key * 0x9e3779b97f4a7c15U >> 32);; place++) {
        handle_slot_t *slot = &slots->items[place & slots->mask];
        uint64_t held = atomic_load_explicit(&slot->key, memory_order_acquire);
        *found = held != 0;
        if (held == key || held == 0)
            return slot;
    }
}

static inline handle_slot_t *handle_table_slot(const handle_table_t *table, uint64_t key)
{
    handle_slots_t *slots = atomic_load_explicit(&table->slots, memory_order_acquire);
    bool found = false;
    handle_slot_t *slot = slots != NULL ? handle_slots_probe(slots, key, &found) : NULL;
    return found ? slot : NULL;
}

static inline void *handle_table_get(const handle_table_t *table, uint64_t key)
{
    const handle_slot_t *slot = handle_table_slot(table, key);
    return slot != NULL ? atomic_load_explicit(&slot->value, memory_order_acquire) : NULL;
}

static inline void handle_slots_add(handle_slots_t *slots, uint64_t key, void *value)
{
    bool found = false;
    handle_slot_t *slot = handle_slots_probe(slots, key, &found);
    atomic_store_explicit(&slot->value, value, memory_order_relaxed);
    atomic_store_explicit(&slot->key, key, memory_order_release);
    slots->used++;
}

static inline handle_slots_t *handle_slots_grown(handle_slots_t *old)
{
    size_t count = old != NULL ? 2 * (old->mask + 1) : 16;
    handle_slots_t *slots = calloc(1, sizeof(*slots) + count * sizeof(handle_slot_t));
    if (slots == NULL)
        return NULL;
    slots->outgrown = old;
    slots->mask = count - 1;
    for (size_t i = 0; old != NULL && i <= old->mask; i++)
        if (old->items[i].key != 0)
            handle_slots_add(slots, old->items[i].key, old->items[i].value);
    return slots;
}

/* Fails only for a new key: without memory, or if it is 0. */
static inline bool handle_table_put(handle_table_t *table, uint64_t key, void *value)
{
    handle_slot_t *slot = handle_table_slot(table, key);
    if (slot != NULL) {
        atomic_store_explicit(&slot->value, value, memory_order_release);
        return true;
    }
    handle_slots_t *slots = table->slots;
    if (key == 0)
        return false;
    if (slots == NULL || 2 * slots->used > slots->mask)
        slots = handle_slots_grown(slots);
    if (slots == NULL)
        return false;
    handle_slots_add(slots, key, value);
    atomic_store_explicit(&table->slots, slots, memory_order_release);
    return true;
}

/* For a table that nobody reads any more. */
static inline void handle_table_destroy(handle_table_t *table)
{
    for (handle_slots_t *slots = table->slots, *older = NULL; slots != NULL; slots = older) {
        older = slots->outgrown;
        free(slots);
    }
}

#endif
