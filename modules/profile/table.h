/* Each thread's sums. Only that thread changes them, and `save` reads them at any moment, so rows
 * never move and tables are never freed: a new thread takes over the table of one that has ended.
 */
#ifndef PROFILE_TABLE_H
#define PROFILE_TABLE_H

#include "modules/handle_table.h"

#include <stdatomic.h>
#include <strata/callsites.h>
#include <strata/operations.h>

/* What a thread has sent to one process. */
typedef struct peer {
    _Atomic uint64_t messages, bytes;
    int rank; /* in the world */
    const struct peer *older;
} peer_t;

typedef struct row_key {
    const void *address;
    const strata_signature_t *function;
    uint64_t phase;
} row_key_t;

typedef struct row {
    row_key_t key;
    struct row *next; /* in its bucket */
    _Atomic uint64_t count, ticks, bytes;
    _Atomic uint64_t late_bytes; /* known at completion, which any thread may see */
    peer_t *peer;                /* of its latest blocking send on MPI_COMM_WORLD, or NULL */
    int destination;             /* as that send named it */
    const strata_site_t *site;
    const struct row *older;
} row_t;

typedef struct table {
    row_t **buckets;
    uint64_t mask;

    row_t *_Atomic open_row;   /* of the outermost call in progress, or NULL */
    _Atomic uint64_t opened;   /* when that began */
    uintptr_t frame;           /* and how deep in the stack */
    _Atomic uint64_t inside;   /* ticks in MPI of the thread that has the table */
    _Atomic uint64_t previous; /* and the most of any that had it before */

    const row_t *_Atomic newest_row;
    size_t row_count;
    handle_table_t peers; /* by their ranks plus one */
    const peer_t *_Atomic newest_peer;
    peer_t nobody; /* takes what goes to no rank of this world, and is not saved */
    atomic_bool taken;
    struct table *older;
} table_t;

/* Never NULL. Until the thread's first table_add it is one with no rows, which all threads share.
 */
extern STRATA_THREAD_LOCAL table_t *table_mine __attribute__((visibility("hidden")));

bool table_open(void);

/* The first of all tables. */
const table_t *table_newest(void);

/* Finds or makes a row in table_mine, which it may change. NULL if memory has run out. */
row_t *table_add(const strata_site_t *site, const strata_signature_t *function, uint64_t phase);

/* Makes a peer in table_mine, under the same terms. */
peer_t *table_add_peer(int rank);

static inline peer_t *table_peer(int rank)
{
    peer_t *peer = handle_table_get(&table_mine->peers, (uint64_t)rank + 1);
    return strata_likely(peer != NULL) ? peer : table_add_peer(rank);
}

/* The function is left out: few addresses call more than one. */
static inline row_t **table_bucket(const table_t *table, row_key_t key)
{
    uint64_t mixed = ((uintptr_t)key.address + (key.phase << 20)) * 0x9e3779b97f4a7c15U;
    return &table->buckets[(mixed >> 32) & table->mask];
}

static inline row_t *table_find(const table_t *table, row_key_t key)
{
    row_t *row = *table_bucket(table, key);
    while (row != NULL &&
           strata_unlikely(row->key.address != key.address || row->key.function != key.function ||
                           row->key.phase != key.phase))
        row = row->next;
    return row;
}

/* An addition by the only writer, which costs no more than a plain one. */
static inline void sum_add(_Atomic uint64_t *sum, uint64_t amount)
{
    atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + amount,
                          memory_order_release);
}

#endif
