/* The choice for each communicator, window and file, behind a cache that takes no lock. */
#ifndef SWITCH_CHOICES_H
#define SWITCH_CHOICES_H

#include "routes.h"

#pragma GCC visibility push(hidden)

/* Any handle. Communicators, windows and files never have equal ones. */
typedef uintptr_t handle_t;
#define HANDLE(value)                                                                              \
    ((handle_t)(sizeof(value) == 4 ? (uint32_t)(uintptr_t)(value) : (uintptr_t)(value)))

enum {
    SLOT_BITS = 12,
    SLOTS = 1 << SLOT_BITS,
    CHOICE_BITS = 12,
};

/* A handle above a choice, in one word so that no thread reads half of an entry. */
extern _Atomic uint64_t choices_cache[SLOTS];

strata_status_t choices_open(strata_instance_t *self);

/* These take any value. */
choice_t choice_ask_rule(MPI_Comm handle);
choice_t choice_of_object(handle_t window_or_file);

/* For calls with two communicators: the last that selects a stack wins. */
choice_t choice_of_pair(MPI_Comm first, MPI_Comm second);
choice_t choice_of_bridge(MPI_Comm local, int leader, MPI_Comm peer);

/* Tells all switches that the handle was created, renamed or freed. */
void choices_forget(handle_t handle);
void choices_forget_all(void);

void choices_object_created(handle_t window_or_file, choice_t choice);

/* Before and after a call that frees one. */
struct entry *choices_object_freeing(handle_t window_or_file);
void choices_object_freed(handle_t window_or_file, struct entry *entry, bool gone);

#pragma GCC visibility pop

static inline size_t slot_of(handle_t handle)
{
    return (uint32_t)handle * 0x9e3779b1U >> (32 - SLOT_BITS);
}

/* CHOICE_LIMIT or more if the handle is not in the cache. */
static inline uint64_t choice_cached(handle_t handle)
{
    return atomic_load_explicit(&choices_cache[slot_of(handle)], memory_order_relaxed) ^
           (uint64_t)handle << CHOICE_BITS;
}

static inline choice_t choice_of_comm(MPI_Comm comm)
{
    uint64_t choice = choice_cached(HANDLE(comm));
    return strata_likely(choice < CHOICE_LIMIT) ? (choice_t)choice : choice_ask_rule(comm);
}

static inline route_t route_cached(handle_t handle)
{
    uint64_t choice = choice_cached(handle);
    return route_of((choice_t)(choice < CHOICE_LIMIT ? choice : CHOICE_LIMIT));
}

#endif
