/* What each thread and each pending operation waits for, in plain data that the watchdog may read
 * at any time. It trusts a reading only if no counter has changed meanwhile. */
#ifndef HANG_THREADS_H
#define HANG_THREADS_H

#include "context.h"

#pragma GCC visibility push(hidden)

enum {
    THREAD_PROBES = 8
};

/* Peers are ranks of the communicator, and MPI_PROC_NULL for a side that is not there. */
typedef struct aim {
    const strata_signature_t *function;
    const strata_site_t *site;
    context_t *context;
    int destination, send_tag;
    int source, receive_tag;
    uint64_t number; /* of a collective that was counted, else 0 */
} aim_t;

/* Never freed: a later thread takes it over. */
typedef struct thread {
    aim_t call;       /* the latest that may block */
    MPI_Comm comm;    /* stands for the context of a send, which is looked up afterwards */
    bool inside;      /* that call */
    bool blind;       /* it waits for a request that no provider knows */
    uint64_t moves;   /* completed operations */
    uint64_t changes; /* other calls, but for polls that fail */
    const strata_site_t *send_site;

    uint64_t polls;
    aim_t poll;
    struct {
        aim_t aim;
        uint64_t moves;
    } probes[THREAD_PROBES];
    size_t probe_count;

    /* The watchdog's own. */
    uint64_t polls_seen;
    uint64_t unpolled_ms;

    int32_t id; /* 0 once the thread has ended */
    struct thread *next;
} thread_t;

/* The storage of a nonblocking or persistent operation. */
typedef struct pending {
    aim_t aim;
    uint64_t order; /* of its start, within the process */
    uint64_t bytes;
    const thread_t *waiter, *poller;
    uint64_t waited_at; /* the waiter's `changes` */
    uint64_t polled_at; /* the poller's `moves` */
} pending_t;

extern STRATA_THREAD_LOCAL thread_t *thread_mine;

bool threads_open(void);
thread_t *threads_first(void);

/* Never NULL: without memory, threads share one that proves nothing. */
thread_t *thread_adopt(void);

static inline thread_t *thread_self(void)
{
    return strata_likely(thread_mine != NULL) ? thread_mine : thread_adopt();
}

/* For a counter that only its thread writes. */
static inline void thread_bump(uint64_t *counter)
{
    __atomic_store_n(counter, *counter + 1, __ATOMIC_RELEASE);
}

static inline void thread_set_inside(thread_t *thread, bool inside)
{
    __atomic_store_n(&thread->inside, inside, __ATOMIC_RELEASE);
}

/* Sums over all threads. `state` changes with every call but a poll that fails. */
typedef struct activity {
    uint64_t moves;
    uint64_t state;
} activity_t;

/* Safe in a signal handler. */
activity_t threads_activity(void);

#pragma GCC visibility pop

#endif
