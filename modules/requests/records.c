/* Fills, finds and lists the records. */
#include "records.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

int data_size;

static const strata_operations_t *service;
static size_t key;
static bool listed;
static record_t ring = {.next = &ring, .previous = &ring};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A module maps a request right after it has made it, and an older one may have the same handle. */
static STRATA_THREAD_LOCAL record_t *newest;

void records_open(const strata_operations_t *operations, size_t storage_key, bool list_leaks)
{
    service = operations;
    key = storage_key;
    listed = list_leaks;
}

record_t *record_of(const strata_operation_t *operation)
{
    record_t *record = operation != NULL ? strata_operation_storage(operation, key) : NULL;
    return record != NULL && record->public.data != NULL ? record : NULL;
}

static int type_of(const strata_signature_t *function)
{
    if (function->kind != STRATA_KIND_SEND)
        return PNMPIMOD_REQUESTS_RECV;
    if (function->traits & STRATA_TRAIT_BUFFERED)
        return PNMPIMOD_REQUESTS_BSEND;
    if (function->traits & STRATA_TRAIT_READY)
        return PNMPIMOD_REQUESTS_RSEND;
    return function->traits & STRATA_TRAIT_SYNCHRONOUS ? PNMPIMOD_REQUESTS_SSEND
                                                       : PNMPIMOD_REQUESTS_SEND;
}

void record_begin(const strata_operation_t *operation, MPI_Request request)
{
    record_t *record = strata_operation_storage(operation, key);
    int type = type_of(operation->function);
    const strata_description_t *description = &operation->description;
    const strata_buffer_t *side =
        type == PNMPIMOD_REQUESTS_RECV ? &description->receive : &description->send;
    MPI_Count count = side->count * (side->blocks > 1 ? side->blocks : 1);
    size_t bytes = (size_t)data_size;
    record->operation = operation;
    record->public =
        (parameters_t){.type = type,
                       .buf = side->address,
                       .count = count <= INT_MAX ? (int)count : MPI_UNDEFINED,
                       .datatype = side->type,
                       .node = side->peer,
                       .tag = side->tag,
                       .persistent = operation->function->mode == STRATA_MODE_PERSISTENT,
                       .comm = description->comm,
                       .inreq = request,
                       .data = bytes <= sizeof(record->room) ? record->room : calloc(1, bytes)};
    newest = record;
    if (listed && record->public.data != NULL) {
        pthread_mutex_lock(&lock);
        record->next = &ring;
        record->previous = ring.previous;
        ring.previous = ring.previous->next = record;
        pthread_mutex_unlock(&lock);
    }
}

void record_end(record_t *record)
{
    if (listed) {
        pthread_mutex_lock(&lock);
        record->previous->next = record->next;
        record->next->previous = record->previous;
        pthread_mutex_unlock(&lock);
    }
    if (record->public.data != record->room)
        free(record->public.data);
    record->public.data = NULL;
    if (newest == record)
        newest = NULL;
}

parameters_t *record_refresh(record_t *record)
{
    const strata_operation_t *operation = record->operation;
    record->public.active = operation->active;
    record->public.cancelled = operation->cancelling;
    if (operation->request != MPI_REQUEST_NULL)
        record->public.inreq = operation->request;
    return &record->public;
}

/* Modules store into whatever they get, so all threads share some bytes that nobody reads. */
static parameters_t *no_record(void)
{
    static _Thread_local parameters_t none;
    static char *bin;
    pthread_mutex_lock(&lock);
    if (bin == NULL)
        bin = calloc(1, (size_t)data_size + 1);
    none = (parameters_t){.type = PNMPIMOD_REQUESTS_NULL,
                          .datatype = MPI_DATATYPE_NULL,
                          .node = MPI_PROC_NULL,
                          .comm = MPI_COMM_NULL,
                          .inreq = MPI_REQUEST_NULL,
                          .data = bin};
    pthread_mutex_unlock(&lock);
    return &none;
}

parameters_t *records_map(MPI_Request request)
{
    record_t *record = newest;
    if (record == NULL || record->public.data == NULL || record->public.inreq != request)
        record = request != MPI_REQUEST_NULL ? record_of(service->find(request)) : NULL;
    return record != NULL ? record_refresh(record) : no_record();
}

void records_list_leaks(void)
{
    static const char *const kinds[] = {[PNMPIMOD_REQUESTS_RECV] = "Recv ",
                                        [PNMPIMOD_REQUESTS_SEND] = "Send ",
                                        [PNMPIMOD_REQUESTS_BSEND] = "Bsend",
                                        [PNMPIMOD_REQUESTS_RSEND] = "Rsend",
                                        [PNMPIMOD_REQUESTS_SSEND] = "Ssend"};
    int rank = strata_world_rank();
    pthread_mutex_lock(&lock);
    if (ring.next == &ring)
        printf("REQUEST CHECK: all requests have been cleaned up on node %i\n", rank);
    else
        printf("REQUEST CHECK: Node %i had requests that have not been cleaned up\n", rank);
    for (const record_t *record = ring.next; record != &ring; record = record->next)
        printf("Node %i: %s count %i, node %i, persistent %i\n", rank,
               kinds[type_of(record->operation->function)], record->public.count,
               record->public.node, record->public.persistent);
    pthread_mutex_unlock(&lock);
    fflush(stdout);
}
