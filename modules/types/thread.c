#include "thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static STRATA_THREAD_LOCAL thread_t *current;
static pthread_key_t key;
static _Atomic uintptr_t first_low, first_size; /* of the first thread's stack */

static void end_thread(void *context)
{
    thread_t *thread = context;
    current = NULL;
    free(thread->stack_cache);
    free(thread);
}

bool threads_open(void)
{
    return pthread_key_create(&key, end_thread) == 0;
}

static STRATA_COLD thread_t *begin_thread(void)
{
    thread_t *thread = calloc(1, sizeof(*thread));
    if (thread == NULL)
        return NULL;
    thread->is_first = syscall(SYS_gettid) == getpid();
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        /* With no limit, the first thread's stack reaches down to the heap, which grows into it. */
        const size_t largest = (size_t)1 << 38;
        void *low;
        size_t size;
        if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
            thread->stack_high = (uintptr_t)low + size;
            thread->stack_low = thread->stack_high - (size < largest ? size : largest);
        }
        pthread_attr_destroy(&attributes);
    }
    if (thread->is_first) {
        first_low = thread->stack_low;
        first_size = thread->stack_high - thread->stack_low;
    }
    pthread_setspecific(key, thread);
    return current = thread;
}

bool thread_borrows(const thread_t *thread, uintptr_t address)
{
    return !thread->is_first && address - first_low < first_size;
}

thread_t *thread_get(void)
{
    return strata_likely(current != NULL) ? current : begin_thread();
}
