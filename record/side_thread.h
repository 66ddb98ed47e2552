/* A thread of ours beside the program's, which may be stopped and started again as MPI comes and
 * goes. Inline, for modules as well as the core. */
#ifndef RECORD_SIDE_THREAD_H
#define RECORD_SIDE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef enum side_state {
    SIDE_ABSENT,
    SIDE_WORKING,
    SIDE_STOPPING,
} side_state_t;

typedef _Atomic side_state_t side_thread_t;

/* Does nothing if it works, and keeps one that was about to stop. */
static inline void side_thread_start(side_thread_t *side, const char *name, void *(*work)(void *))
{
    if (atomic_exchange(side, SIDE_WORKING) != SIDE_ABSENT)
        return;
    /* The thread inherits this mask, and so takes no signal that was meant for the program. */
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, work, NULL) == 0) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    } else {
        *side = SIDE_ABSENT;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Does not wait. Returns whether it was working. */
static inline bool side_thread_stop(side_thread_t *side)
{
    side_state_t working = SIDE_WORKING;
    return atomic_compare_exchange_strong(side, &working, SIDE_STOPPING);
}

/* For the thread itself, which must return at once if this is true. */
static inline bool side_thread_ends(side_thread_t *side)
{
    side_state_t stopping = SIDE_STOPPING;
    return atomic_compare_exchange_strong(side, &stopping, SIDE_ABSENT);
}

#endif
