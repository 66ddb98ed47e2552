/* Follows requests and matched messages, so that calls on them go where they were created. */
#ifndef SWITCH_REQUESTS_H
#define SWITCH_REQUESTS_H

#include "ledger.h"

enum {
#ifdef MPICH_VERSION
    /* It may advance only in a wait or a test of its own: file and generalized requests. */
    TRAIT_POLLED = 1,
#else
    TRAIT_POLLED = 0,
#endif
    /* A persistent request that is known to be inactive. */
    TRAIT_IDLE = 2,
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000
    /* MPI_Request_get_status must not see it: in MPICH 5.0 that ends a persistent operation, whose
     * status is then lost. 4.0 is the last version known to be sound. */
    TRAIT_FRAGILE = 4,
#else
    TRAIT_FRAGILE = 0,
#endif
};

extern ledger_t requests __attribute__((visibility("hidden")));
extern ledger_t messages __attribute__((visibility("hidden")));

static inline void request_created(int error, const MPI_Request *request, route_t route,
                                   unsigned traits)
{
    if (error == MPI_SUCCESS && request != NULL && *request != MPI_REQUEST_NULL)
        ledger_add(&requests, HANDLE(*request), request, route, traits);
}

static inline entry_t *request_claim(const MPI_Request *request)
{
    return request != NULL ? ledger_claim(&requests, HANDLE(*request), request) : NULL;
}

static inline void request_settle(entry_t *entry, const MPI_Request *request)
{
    if (entry != NULL)
        ledger_settle(&requests, entry, *request == MPI_REQUEST_NULL);
}

static inline void request_starting(entry_t *entry)
{
    if (entry != NULL)
        entry->traits &= ~(unsigned)TRAIT_IDLE;
}

/* `variable` is NULL if the request came by value. */
static inline route_t request_route(MPI_Request request, const MPI_Request *variable)
{
    return route_of_entry(ledger_peek(&requests, HANDLE(request), variable));
}

static inline void message_created(bool found, const MPI_Message *message, route_t route)
{
    if (found && message != NULL && *message != MPI_MESSAGE_NULL)
        ledger_add(&messages, HANDLE(*message), message, route, 0);
}

static inline entry_t *message_claim(const MPI_Message *message)
{
    return message != NULL ? ledger_claim(&messages, HANDLE(*message), message) : NULL;
}

static inline void message_settle(entry_t *entry, const MPI_Message *message)
{
    if (entry != NULL)
        ledger_settle(&messages, entry, *message == MPI_MESSAGE_NULL);
}

#endif
