/* A lock for a few dozen instructions, cheaper than a mutex when nobody else wants it. */
#ifndef OPERATIONS_LOCK_H
#define OPERATIONS_LOCK_H

#include <sched.h>
#include <stdatomic.h>

static inline void lock_take(atomic_flag *lock)
{
    while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire))
        sched_yield();
}

static inline void lock_give(atomic_flag *lock)
{
    atomic_flag_clear_explicit(lock, memory_order_release);
}

#endif
