/* Each thread counts in a hash table of its own. A full table stays as it is, and a larger one
 * takes the later counts; a thread that ends leaves its table to the next. */
#include "blocks.h"

#include "scale.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    FIRST_SLOTS = 1024
};

typedef struct slot {
    _Atomic uintptr_t key; /* twice the return address, plus scale_waiting; 0 if it is free */
    _Atomic uint64_t count;
    _Atomic uint32_t first;
} slot_t;

typedef struct table {
    size_t mask, used;
    slot_t *slots;
    atomic_bool taken;
    struct table *older;
} table_t;

typedef struct binary {
    uintptr_t start, end;
    strata_location_t location; /* of `start` */
    struct binary *older;
} binary_t;

strata_function_t blocks_original;

static slot_t no_slot;
static table_t no_table = {.used = 1, .slots = &no_slot};
static STRATA_THREAD_LOCAL table_t *mine = &no_table;
static table_t *_Atomic newest;
static binary_t *_Atomic binaries;
static pthread_key_t ending;

static void give_back(void *table)
{
    mine = &no_table;
    ((table_t *)table)->taken = false;
}

bool blocks_open(void)
{
    return pthread_key_create(&ending, give_back) == 0;
}

static const binary_t *binary_of(uintptr_t address)
{
    const binary_t *binary = binaries;
    while (binary != NULL && address - binary->start >= binary->end - binary->start)
        binary = binary->older;
    return binary;
}

void blocks_add_binary(uintptr_t start, uintptr_t end)
{
    binary_t *binary = binary_of(start) == NULL ? malloc(sizeof(*binary)) : NULL;
    if (binary == NULL)
        return;
    *binary = (binary_t){.start = start, .end = end, .older = binaries};
    strata_locate((const void *)start, &binary->location);
    binaries = binary;
}

static table_t *make_table(size_t slots)
{
    int error = errno;
    table_t *table = mmap(NULL, sizeof(table_t) + slots * sizeof(slot_t), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = error;
    if (table == MAP_FAILED)
        return NULL;
    table->mask = slots - 1;
    table->slots = (slot_t *)(table + 1);
    table->taken = true;
    table->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &table->older, table)) {
    }
    return table;
}

static bool take_table(void)
{
    table_t *table = mine == &no_table ? newest : NULL;
    while (table != NULL && atomic_exchange(&table->taken, true))
        table = table->older;
    if (table == NULL)
        table = make_table(mine == &no_table ? FIRST_SLOTS : 4 * (mine->mask + 1));
    if (table == NULL)
        return false;
    mine = table; /* first, as the next call may run the program's malloc */
    pthread_setspecific(ending, table);
    return true;
}

static inline size_t home_of(uintptr_t key)
{
    return (size_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 40);
}

static inline void add_one(slot_t *slot)
{
    uint64_t count = atomic_load_explicit(&slot->count, memory_order_relaxed);
    atomic_store_explicit(&slot->count, count + 1, memory_order_relaxed);
}

static __attribute__((noinline)) void count_by_search(uintptr_t key)
{
    do {
        table_t *table = mine;
        size_t at = home_of(key) & table->mask;
        while (table->slots[at].key != 0 && table->slots[at].key != key)
            at = (at + 1) & table->mask;
        slot_t *slot = &table->slots[at];
        if (slot->key == 0 && 4 * table->used <= table->mask) {
            table->used++;
            slot->first = ++scale_firsts;
            slot->key = key;
        }
        if (slot->key == key) {
            add_one(slot);
            return;
        }
    } while (take_table());
}

static inline __attribute__((always_inline)) void count(const void *address)
{
    uintptr_t key = 2 * (uintptr_t)address + scale_waiting;
    const table_t *table = mine;
    slot_t *slot = &table->slots[home_of(key) & table->mask];
    if (strata_likely(atomic_load_explicit(&slot->key, memory_order_relaxed) == key))
        add_one(slot);
    else
        count_by_search(key);
}

void blocks_count(void)
{
    count(__builtin_return_address(0));
}

void blocks_count_then(void (*original)(void))
{
    count(__builtin_return_address(0));
    original();
}

void blocks_count_hooked(void)
{
    count(__builtin_return_address(0));
    blocks_original();
}

static void save_slot(strata_record_t *record, const slot_t *slot)
{
    uintptr_t key = slot->key, address = key / 2 - 1;
    const binary_t *binary = key != 0 ? binary_of(address) : NULL;
    if (binary == NULL)
        return;
    strata_location_t location = binary->location;
    location.offset += address - binary->start;
    strata_record_number(record, ROW_BLOCK);
    strata_record_location(record, location);
    strata_record_number(record, slot->first);
    strata_record_number(record, key % 2);
    strata_record_number(record, slot->count);
}

void blocks_save(strata_record_t *record)
{
    for (const table_t *table = newest; table != NULL; table = table->older)
        for (size_t i = 0; i <= table->mask; i++)
            save_slot(record, &table->slots[i]);
}
