/* Keeps freed requests until they are complete, and only then lets the layers below free them. */
#include "orphans.h"

#include "delivery.h"

#include <pthread.h>
#include <stdlib.h>
#include <strata/stack.h>

enum {
    FIRST_CAPACITY = 32,
    FEW = 4, /* sends that are watched too, so that the layers below see their frees in time */
};

typedef struct orphan {
    MPI_Request request;
    cargo_t cargo;
    void *memory; /* only of the side channel's */
    bool awaited;
} orphan_t;

_Atomic size_t orphans_awaited;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static orphan_t *orphans;
static size_t count, capacity;
static parcel_t **last_copies; /* receives still pending at MPI_Finalize, and then NULL */
static const strata_signature_t *request_free, *get_status;
static bool nested; /* another instance below must learn of completions, to unload its own copy */

void orphans_open(void)
{
    const strata_layer_info_t *layer = strata_layer_of(provider.self);
    while ((layer = strata_layer_info(layer->position + 1)) != NULL)
        nested |= layer->module != NULL && strcmp(layer->module, "piggyback") == 0;
}

static bool has_copy(const orphan_t *orphan)
{
    return orphan->cargo.in != NULL && orphan->cargo.in->message.copied;
}

/* Unloads it if it is complete. */
static bool finish(const orphan_t *orphan)
{
    int done = 0;
    MPI_Status status = {0};
    int error = nested && orphan->memory == NULL
                    ? get_status->invoke((strata_argument_t[]){(intptr_t)orphan->request,
                                                               (intptr_t)&done, (intptr_t)&status})
                    : library.Request_get_status(orphan->request, &done, &status);
    if (!done && error == MPI_SUCCESS)
        return false;
    if (orphan->cargo.in != NULL) {
        status_remove_header(&status);
        /* It may have been cancelled, so only a whole header shows that data has come. */
        delivery_unload(orphan->cargo.in, true, &status);
    }
    return true;
}

static void free_request(orphan_t *orphan)
{
    if (orphan->memory != NULL)
        library.Request_free(&orphan->request);
    else
        request_free->invoke((strata_argument_t[]){(intptr_t)&orphan->request});
    orphans_awaited -= orphan->awaited;
}

static void sweep(bool all)
{
    size_t kept = 0;
    for (orphan_t *orphan = orphans; orphan != orphans + count; orphan++) {
        if (!(all || orphan->awaited) || !finish(orphan)) {
            orphans[kept++] = *orphan;
            continue;
        }
        free_request(orphan);
        parcel_give(orphan->cargo.out);
        parcel_give(orphan->cargo.in);
        free(orphan->memory);
    }
    count = kept;
}

void orphans_sweep(void)
{
    pthread_mutex_lock(&lock);
    sweep(false);
    pthread_mutex_unlock(&lock);
}

static void abandon(orphan_t *orphan)
{
    free_request(orphan);
    parcel_abandon(orphan->cargo.out);
    parcel_abandon(orphan->cargo.in);
}

/* The list grows only if a sweep leaves it half full, so each orphan pays for few tests. */
static void make_room(void)
{
    sweep(true);
    if (2 * count < capacity)
        return;
    size_t larger = capacity == 0 ? FIRST_CAPACITY : 2 * capacity;
    orphan_t *moved = realloc(orphans, larger * sizeof(*moved));
    if (moved != NULL) {
        orphans = moved;
        capacity = larger;
    }
}

static void adopt(orphan_t orphan)
{
    pthread_mutex_lock(&lock);
    orphan.awaited = has_copy(&orphan) || (orphan.memory == NULL && orphans_awaited < FEW);
    orphans_awaited += orphan.awaited;
    if (count == capacity)
        make_room();
    if (count < capacity)
        orphans[count++] = orphan;
    else
        abandon(&orphan);
    pthread_mutex_unlock(&lock);
}

void orphans_adopt_post(MPI_Request request, void *memory)
{
    adopt((orphan_t){.request = request, .memory = memory});
}

static int free_hook(strata_call_t *call, const strata_link_t *next)
{
    const strata_operation_t *operation = call->operation_count > 0 ? call->operations[0] : NULL;
    if (operation == NULL || !operation->active ||
        operation->function->places[STRATA_ROLE_PARTITIONS] != 0)
        return strata_call_proceed(call, next);

    MPI_Request *request = STRATA_ARGUMENT_AS(MPI_Request *, ARGUMENT(call, REQUEST));
    cargo_t *cargo = cargo_of(operation);
    orphan_t orphan = {.request = *request, .cargo = *cargo};
    if ((cargo->out == NULL && cargo->in == NULL) || finish(&orphan))
        return strata_call_proceed(call, next);
    adopt(orphan);
    *cargo = (cargo_t){0};
    *request = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

static int deliver_hook(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    orphans_deliver();
    return error;
}

strata_call_hook_t orphans_hook_for(const strata_signature_t *function)
{
    if (strcmp(function->name, "MPI_Request_get_status") == 0)
        get_status = function;
    /* By name: MPICH's MPIX_Wait_enqueue is of the same kind, but must reach the library. */
    if (strcmp(function->name, "MPI_Request_free") == 0) {
        request_free = function;
        return free_hook;
    }
    bool tells =
        function->kind == STRATA_KIND_WAIT || function->kind == STRATA_KIND_WINDOW_SYNC ||
        function->kind == STRATA_KIND_PARTITION ||
        ((function->traits & STRATA_TRAIT_COLLECTIVE) && function->kind != STRATA_KIND_INIT);
    return tells ? deliver_hook : NULL;
}

void orphans_finalize(void)
{
    pthread_mutex_lock(&lock);
    sweep(true);
    last_copies = calloc(count + 1, sizeof(parcel_t *));
    for (size_t copies = 0; count > 0;) {
        orphan_t *orphan = &orphans[--count];
        if (has_copy(orphan) && last_copies != NULL)
            last_copies[copies++] = orphan->cargo.in;
        if (orphan->cargo.in != NULL)
            posts_note_loss();
        abandon(orphan);
    }
    pthread_mutex_unlock(&lock);
}

/* No status can be had any more, so the header must tell whether data has come, and how much. */
static void unload_last(const parcel_t *parcel)
{
    MPI_Count sent = parcel->header->length, room = parcel->message.bytes;
    if (header_is_whole(parcel->header) && room > 0)
        memcpy(parcel->message.address, parcel_copy(parcel), (size_t)(sent < room ? sent : room));
}

void orphans_deliver_last(void)
{
    for (size_t i = 0; last_copies != NULL && last_copies[i] != NULL; i++)
        unload_last(last_copies[i]);
    free(last_copies);
    last_copies = NULL;
    /* These were freed by callbacks inside MPI_Finalize. */
    for (size_t i = 0; i < count; i++)
        if (has_copy(&orphans[i]))
            unload_last(orphans[i].cargo.in);
}
