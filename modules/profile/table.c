/* Gives threads their tables, and tables their rows and peers. */
#include "table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BUCKETS = 64,
    CACHE_LINE = 64,
};

static row_t *no_rows[1];
static table_t no_table = {.buckets = no_rows};

STRATA_THREAD_LOCAL table_t *table_mine = &no_table;
static table_t *_Atomic newest;
static pthread_key_t ending;

/* If a later destructor of the thread calls MPI, it takes a table again and this runs once more. */
static void give_back(void *argument)
{
    table_t *table = argument;
    if (table->inside > table->previous)
        table->previous = table->inside;
    table->inside = 0;
    table->open_row = NULL;
    table_mine = &no_table;
    table->taken = false;
}

bool table_open(void)
{
    return pthread_key_create(&ending, give_back) == 0;
}

const table_t *table_newest(void)
{
    return newest;
}

/* In cache lines of its own, so that threads do not slow each other. */
static void *allocate(size_t size)
{
    size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    void *memory = aligned_alloc(CACHE_LINE, size);
    return memory != NULL ? memset(memory, 0, size) : NULL;
}

static table_t *take_table(void)
{
    for (table_t *table = newest; table != NULL; table = table->older)
        if (!atomic_exchange(&table->taken, true))
            return table;

    table_t *table = allocate(sizeof(*table));
    if (table == NULL)
        return NULL;
    table->buckets = no_rows;
    table->taken = true;
    table->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &table->older, table)) {
    }
    return table;
}

static void index_row(table_t *table, row_t *row)
{
    row_t **bucket = table_bucket(table, row->key);
    row->next = *bucket;
    *bucket = row;
}

static bool make_room(table_t *table)
{
    if (2 * table->row_count < table->mask)
        return true;
    size_t count = table->mask == 0 ? FIRST_BUCKETS : 2 * ((size_t)table->mask + 1);
    row_t **buckets = calloc(count, sizeof(row_t *));
    if (buckets == NULL)
        return false;
    if (table->buckets != no_rows)
        free(table->buckets);
    table->buckets = buckets;
    table->mask = count - 1;
    for (const row_t *row = table->newest_row; row != NULL; row = row->older)
        index_row(table, (row_t *)row);
    return true;
}

static table_t *own_table(void)
{
    table_t *table = table_mine;
    if (table == &no_table && (table = take_table()) != NULL) {
        table_mine = table;
        pthread_setspecific(ending, table);
    }
    return table;
}

peer_t *table_add_peer(int rank)
{
    table_t *table = own_table();
    if (table == NULL)
        return NULL;
    peer_t *peer = handle_table_get(&table->peers, (uint64_t)rank + 1);
    if (peer != NULL || (peer = calloc(1, sizeof(*peer))) == NULL)
        return peer;
    if (!handle_table_put(&table->peers, (uint64_t)rank + 1, peer)) {
        free(peer);
        return NULL;
    }
    peer->rank = rank;
    peer->older = table->newest_peer;
    table->newest_peer = peer;
    return peer;
}

row_t *table_add(const strata_site_t *site, const strata_signature_t *function, uint64_t phase)
{
    table_t *table = own_table();
    if (table == NULL)
        return NULL;

    row_key_t key = {site->address, function, phase};
    row_t *row = table_find(table, key);
    if (row != NULL || !make_room(table) || (row = calloc(1, sizeof(*row))) == NULL)
        return row;
    row->key = key;
    row->site = site;
    row->older = table->newest_row;
    index_row(table, row);
    table->row_count++;
    table->newest_row = row;
    return row;
}
