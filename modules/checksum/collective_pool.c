/* Keeps a short list of free pieces for each power of two. */
#include "collective_pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    SMALLEST = 128,
    ORDERS = 11,
    KEPT_BYTES = 1 << 20 /* of each size */
};

typedef struct piece {
    struct piece *next;
    size_t bytes;
    max_align_t memory[];
} piece_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    piece_t *first;
    size_t bytes;
} spare[ORDERS];
static atomic_size_t taken;

static int order_of(size_t bytes)
{
    int order = 0;
    while (order < ORDERS && (size_t)SMALLEST << order < bytes)
        order++;
    return order;
}

void *pool_take(size_t bytes)
{
    int order = order_of(bytes);
    piece_t *piece = NULL;
    if (order < ORDERS) {
        bytes = (size_t)SMALLEST << order;
        pthread_mutex_lock(&lock);
        piece = spare[order].first;
        if (piece != NULL) {
            spare[order].first = piece->next;
            spare[order].bytes -= bytes;
        }
        pthread_mutex_unlock(&lock);
    }
    if (piece == NULL)
        piece = malloc(sizeof(*piece) + bytes);
    if (piece == NULL)
        return NULL;
    piece->bytes = bytes;
    atomic_fetch_add_explicit(&taken, bytes, memory_order_relaxed);
    return piece->memory;
}

void pool_give(void *memory)
{
    if (memory == NULL)
        return;
    piece_t *piece = (piece_t *)((char *)memory - offsetof(piece_t, memory));
    int order = order_of(piece->bytes);
    atomic_fetch_sub_explicit(&taken, piece->bytes, memory_order_relaxed);
    pthread_mutex_lock(&lock);
    if (order < ORDERS && spare[order].bytes < KEPT_BYTES) {
        piece->next = spare[order].first;
        spare[order].first = piece;
        spare[order].bytes += piece->bytes;
        piece = NULL;
    }
    pthread_mutex_unlock(&lock);
    free(piece);
}

size_t pool_bytes(void)
{
    return atomic_load_explicit(&taken, memory_order_relaxed);
}
