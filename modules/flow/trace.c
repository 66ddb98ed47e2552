/* Keeps the ring, and what is known of the functions that fill it. */
#include "trace.h"

#include "deferral.h"

#include <stdlib.h>
#include <strata/hook.h>
#include <string.h>

#define LARGEST_RING (UINT64_C(1) << 24)

trace_t trace;

static struct {
    const char *name;
    bool replaced, jumped_to;
} primitives[PRIMITIVES];

void trace_hook(const char *symbol, primitive_t primitive, strata_function_t replacement,
                strata_function_t *original)
{
    if (strata_hook(symbol, STRATA_HOOK_IN(STRATA_OWNER_MPI), replacement, original) != STRATA_OK ||
        primitive == PRIMITIVE_NONE)
        return;
    primitives[primitive].name = symbol;
    strata_owner_t owner = strata_locate((const void *)*original, NULL);
    primitives[primitive].replaced = owner != STRATA_OWNER_RUNTIME;
    /* What a socket call has moved is known only from its result. */
    primitives[primitive].jumped_to = owner == STRATA_OWNER_APPLICATION &&
                                      primitive <= PRIMITIVE_VM_READV &&
                                      deferral_suits((const void *)*original);
    trace.defers |= primitives[primitive].jumped_to;
}

bool primitive_is_jumped_to(unsigned primitive)
{
    return primitives[primitive].jumped_to;
}

const char *primitive_name(unsigned primitive)
{
    return primitive < PRIMITIVES ? primitives[primitive].name : NULL;
}

bool primitive_is_replaced(unsigned primitive)
{
    return primitives[primitive].replaced;
}

strata_status_t trace_open(uint64_t bytes)
{
    uint64_t capacity = LARGEST_RING;
    while (capacity * sizeof(movement_t) > bytes)
        capacity /= 2;
    if (capacity == 0)
        return STRATA_OK;
    trace.ring = aligned_alloc(sizeof(movement_t), capacity * sizeof(movement_t));
    if (trace.ring == NULL)
        return STRATA_ERR_NO_MEMORY;
    memset(trace.ring, 0, capacity * sizeof(movement_t));
    trace.capacity = capacity;
    copies_hook();
    transfers_hook();
    return STRATA_OK;
}

/* A reader may copy the slot meanwhile, and then sees by the stamp that it must not use it. */
__attribute__((no_sanitize_thread)) uint64_t trace_add(const movement_t *movement)
{
    uint64_t number = atomic_fetch_add_explicit(&trace.head, 1, memory_order_relaxed);
    movement_t *slot = &trace.ring[number & (trace.capacity - 1)];
    __atomic_store_n(&slot->stamp, 0, __ATOMIC_RELAXED);
    atomic_thread_fence(memory_order_release);
    *slot = *movement;
    __atomic_store_n(&slot->stamp, (uint32_t)(number + 1), __ATOMIC_RELEASE);
    return number;
}
