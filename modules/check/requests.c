/* Follows each request from its creation to its end, and finds those that never get there. */
#include "local.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    SLOTS = 4096,
    SHARED = 8,
};

typedef struct tenure {
    const void *variable; /* that received the handle */
    uint64_t serial;
    place_t overwriter;   /* the call that stored another request there */
    _Atomic bool muddled; /* its variable has held two live requests */
    bool reported;
    const strata_operation_t *next, *previous; /* among the persistent ones */
} tenure_t;

/* A request that has ended. Threads may mix two entries' members, so they are only for wording. */
typedef struct ending {
    _Atomic intptr_t handle;
    _Atomic(const strata_signature_t *) function;
    _Atomic(const strata_site_t *) site;
} ending_t;

#ifdef OPEN_MPI
extern char ompi_request_empty[] __attribute__((weak));
#endif

static size_t key;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const strata_operation_t *persistent;
static _Atomic(const strata_operation_t *) by_variable[SLOTS];
static ending_t endings[SLOTS];
static _Atomic intptr_t shared[SHARED]; /* handles that two live requests have had */
static _Atomic unsigned shared_count;
static _Atomic uint64_t serials;
static _Atomic uint64_t doubted;                    /* the last serial that is */
static STRATA_THREAD_LOCAL uint64_t doubted_before; /* when this thread's Wait began */

static tenure_t *tenure_of(const strata_operation_t *operation)
{
    return strata_operation_storage(operation, key);
}

static size_t slot_of(uintptr_t value)
{
    return (size_t)(value * 0x9e3779b97f4a7c15U >> 40) % SLOTS;
}

bool request_is_shared(MPI_Request request)
{
    for (unsigned i = 0; i < SHARED && i < shared_count; i++)
        if (shared[i] == (intptr_t)request)
            return true;
#ifdef OPEN_MPI
    return (const void *)request == ompi_request_empty;
#else
    return (uint32_t)request >> 30 == 1; /* built in */
#endif
}

bool request_is_in_doubt(const strata_operation_t *operation, bool completing)
{
    uint64_t last = completing && !threads_are_concurrent() ? doubted_before : doubted;
    return operation->request != MPI_REQUEST_NULL && request_is_shared(operation->request) &&
           tenure_of(operation)->serial <= last;
}

void requests_note_call(void)
{
    doubted_before = doubted;
}

bool request_has_ended(MPI_Request request, place_t *creation)
{
    const ending_t *ending = &endings[slot_of((uintptr_t)request)];
    *creation = (place_t){ending->function, ending->site};
    return creation->function != NULL && ending->handle == (intptr_t)request;
}

static void note_started(const strata_operation_t *operation, const strata_call_t *call)
{
    tenure_t *tenure = tenure_of(operation);
    tenure->variable = STRATA_ARGUMENT_AS(const void *, ROLE(call, REQUEST));
    tenure->serial = ++serials;
    /* Transports have handles of this kind of their own. */
    if (!request_is_shared(operation->request) &&
        check.operations->find(operation->request) != NULL)
        shared[shared_count++ % SHARED] = (intptr_t)operation->request;
    const strata_operation_t *older =
        atomic_exchange(&by_variable[slot_of((uintptr_t)tenure->variable)], operation);
    if (older != NULL && tenure_of(older)->variable == tenure->variable) {
        tenure_of(older)->overwriter = place_of_operation(operation);
        tenure_of(older)->muddled = tenure->muddled = true;
    }
}

static void note_released(const strata_operation_t *operation)
{
    const strata_operation_t *expected = operation;
    atomic_compare_exchange_strong(&by_variable[slot_of((uintptr_t)tenure_of(operation)->variable)],
                                   &expected, NULL);
    place_t place = place_of_operation(operation);
    ending_t *ending = &endings[slot_of((uintptr_t)operation->request)];
    atomic_store_explicit(&ending->handle, (intptr_t)operation->request, memory_order_relaxed);
    atomic_store_explicit(&ending->function, place.function, memory_order_relaxed);
    atomic_store_explicit(&ending->site, place.site, memory_order_relaxed);
}

static void note_completed(const strata_operation_t *operation, const strata_call_t *call)
{
    if (!request_is_shared(operation->request) || !HAS(call->function, REQUEST))
        return;
    const tenure_t *tenure = tenure_of(operation);
    uintptr_t index =
        ((uintptr_t)tenure->variable - (uintptr_t)ROLE(call, REQUEST)) / sizeof(MPI_Request);
    if (tenure->muddled || index >= (uintptr_t)call->operation_count ||
        call->operations[index] != operation)
        doubted = serials;
}

static void list_persistent(const strata_operation_t *operation, bool listed)
{
    tenure_t *tenure = tenure_of(operation);
    pthread_mutex_lock(&lock);
    if (listed)
        tenure->next = persistent;
    if (tenure->next != NULL)
        tenure_of(tenure->next)->previous = listed ? operation : tenure->previous;
    *(tenure->previous != NULL ? &tenure_of(tenure->previous)->next : &persistent) =
        listed ? operation : tenure->next;
    pthread_mutex_unlock(&lock);
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    if (operation->function->mode == STRATA_MODE_PERSISTENT)
        list_persistent(operation, event == STRATA_EVENT_CREATED);
    if (event == STRATA_EVENT_CREATED)
        ((tenure_t *)storage)->reported = !call_is_programs(call);
    else if (event == STRATA_EVENT_STARTED)
        note_started(operation, call);
    else if (event == STRATA_EVENT_COMPLETED)
        note_completed(operation, call);
    else if (event == STRATA_EVENT_RELEASED)
        note_released(operation);
}

static void report_leak(const strata_operation_t *operation, void *context)
{
    (void)context;
    tenure_t *tenure = tenure_of(operation);
    if (operation->request == MPI_REQUEST_NULL || tenure->reported)
        return;
    tenure->reported = true;
    fault_report(&(fault_t){.kind = "leak",
                            .key = "request",
                            .place = place_of_operation(operation),
                            .other = tenure->overwriter},
                 "the request of %s is never %s%s", operation->function->name,
                 operation->active ? "completed by a Wait or a Test" : "given to MPI_Request_free",
                 tenure->overwriter.function != NULL ? "; a later call overwrote its variable"
                                                     : "");
}

void requests_report_leaks(void)
{
    check.operations->each_pending(report_leak, NULL);
    pthread_mutex_lock(&lock);
    for (const strata_operation_t *each = persistent; each != NULL; each = tenure_of(each)->next)
        report_leak(each, NULL);
    pthread_mutex_unlock(&lock);
}

static unsigned events_for(const strata_signature_t *function)
{
    if (function->mode == STRATA_MODE_PERSISTENT)
        return STRATA_EVENT_CREATED | STRATA_EVENT_RELEASED;
    return function->mode == STRATA_MODE_NONBLOCKING
               ? STRATA_EVENT_CREATED | STRATA_EVENT_STARTED | STRATA_EVENT_COMPLETED |
                     STRATA_EVENT_RELEASED
               : 0;
}

strata_status_t requests_open(strata_instance_t *self)
{
    const strata_observer_t observer = {.size = sizeof(observer),
                                        .events_for = events_for,
                                        .notify = notify,
                                        .storage = sizeof(tenure_t)};
    return check.operations->observe(self, &observer, &key);
}
