/* Gives each thread that calls MPI a record. */
#include "threads.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

STRATA_THREAD_LOCAL thread_t *thread_mine;

static thread_t spare;
static thread_t *_Atomic newest = &spare;
static pthread_key_t ending;

static void thread_ended(void *record)
{
    thread_t *thread = record;
    thread_mine = NULL;
    thread_set_inside(thread, false);
    __atomic_store_n(&thread->id, 0, __ATOMIC_RELEASE);
}

bool threads_open(void)
{
    return pthread_key_create(&ending, thread_ended) == 0;
}

thread_t *threads_first(void)
{
    return newest;
}

static thread_t *take_over(int32_t id)
{
    for (thread_t *thread = newest; thread != &spare; thread = thread->next) {
        int32_t none = 0;
        if (__atomic_compare_exchange_n(&thread->id, &none, id, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
            return thread;
    }
    return NULL;
}

STRATA_COLD thread_t *thread_adopt(void)
{
    int32_t id = (int32_t)syscall(SYS_gettid);
    thread_t *thread = take_over(id);
    if (thread == NULL) {
        if ((thread = calloc(1, sizeof(*thread))) == NULL)
            return &spare;
        thread->id = id;
        thread->next = newest;
        while (!atomic_compare_exchange_weak(&newest, &thread->next, thread)) {
        }
    }
    pthread_setspecific(ending, thread);
    thread_mine = thread;
    return thread;
}

activity_t threads_activity(void)
{
    activity_t sum = {0};
    for (const thread_t *thread = newest; thread != NULL; thread = thread->next) {
        uint64_t moves = __atomic_load_n(&thread->moves, __ATOMIC_ACQUIRE);
        sum.moves += moves;
        sum.state += 2 * (moves + __atomic_load_n(&thread->changes, __ATOMIC_ACQUIRE)) +
                     __atomic_load_n(&thread->inside, __ATOMIC_ACQUIRE);
    }
    return sum;
}
