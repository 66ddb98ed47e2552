/* Keeps the table of handles in step with the library. The lock is never held across a call of MPI,
 * whose callback takes it. */
#include "registry.h"

#include "basics.h"
#include "library.h"
#include "recipe.h"

#include <pthread.h>

static handle_table_t table;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int keyval = MPI_KEYVAL_INVALID; /* valid while the library is up */
static bool half_blind;                         /* types are made where we cannot see it */

/* MPICH's mpi_f08 makes a type for each array section that is not contiguous, past the chain. This
 * is a function of that module, as gfortran names it. */
extern void f08_function(void) __asm__("__mpi_f08_types_MOD_mpi_datatype_eq") __attribute__((weak));

static layout_t *lookup(MPI_Datatype handle)
{
    return handle_table_get(&table, HANDLE_KEY(handle));
}

/* Takes over the hold on `layout`, and returns what the handle then stands for. */
static layout_t *enter(MPI_Datatype handle, layout_t *layout, bool replace)
{
    pthread_mutex_lock(&lock);
    layout_t *old = lookup(handle), *dropped = layout;
    if ((old == NULL || (replace && !old->public.predefined)) &&
        handle_table_put(&table, HANDLE_KEY(handle), layout))
        dropped = old;
    layout_t *entered = dropped == layout ? old : layout;
    pthread_mutex_unlock(&lock);
    layout_release((strata_type_t *)dropped);
    return entered;
}

/* The library calls it before it uses the handle again, also after a free that we did not see. */
static int on_delete(MPI_Datatype handle, int key, void *value, void *context)
{
    (void)key, (void)value, (void)context;
    enter(handle, NULL, true);
    return MPI_SUCCESS;
}

static int never_copy(MPI_Datatype handle, int key, void *context, void *value, void *copy,
                      int *copied)
{
    (void)handle, (void)key, (void)context, (void)value, (void)copy;
    *copied = 0;
    return MPI_SUCCESS;
}

static void watch(MPI_Datatype handle, const layout_t *layout)
{
    int key = keyval, watched = 0;
    void *value = NULL;
    if (key == MPI_KEYVAL_INVALID || layout->public.predefined)
        return;
    library.Type_get_attr(handle, key, &value, &watched);
    if (!watched)
        library.Type_set_attr(handle, key, NULL);
}

bool registry_open(void)
{
    half_blind = chain_has_stacks();
#ifndef OPEN_MPI
    half_blind |= f08_function != NULL;
#endif
    return basics_enter(&table);
}

void registry_start(void)
{
    int key = MPI_KEYVAL_INVALID;
    library.Type_create_keyval(never_copy, on_delete, &key, NULL);
    keyval = key;
}

void registry_stop(void)
{
    int key = atomic_exchange(&keyval, MPI_KEYVAL_INVALID);
    if (key != MPI_KEYVAL_INVALID)
        library.Type_free_keyval(&key);
}

static bool may_be_handle(MPI_Datatype handle)
{
    return handle != MPI_DATATYPE_NULL && handle_is_plausible((uintptr_t)handle, HANDLE_TYPE);
}

/* A handle that the library gave us for a moment is not entered, unless it is there for good. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program has nested its types */
layout_t *registry_layout_of(MPI_Datatype handle)
{
    pthread_mutex_lock(&lock);
    layout_t *layout = lookup(handle);
    layout_hold((strata_type_t *)layout);
    pthread_mutex_unlock(&lock);
    if (layout != NULL || !may_be_handle(handle))
        return layout;
    layout = contents_build(handle, registry_layout_of);
    if (layout == NULL)
        return NULL;
    /* The library does not tell, and a handle that is passed around usually is. */
    layout->committed = true;
    return layout->public.predefined ? enter(handle, layout, false) : layout;
}

const strata_type_t *registry_learn(MPI_Datatype handle)
{
    layout_t *layout = lookup(handle);
    if (layout != NULL || keyval == MPI_KEYVAL_INVALID)
        return (strata_type_t *)layout;
    layout = registry_layout_of(handle);
    if (layout == NULL)
        return NULL;
    layout_t *entered = enter(handle, layout, false);
    if (entered == layout)
        watch(handle, entered);
    return (strata_type_t *)entered;
}

const strata_type_t *registry_find(MPI_Datatype handle)
{
    const layout_t *layout = lookup(handle);
    if (strata_unlikely(layout == NULL))
        return half_blind ? registry_learn(handle) : NULL;
    return atomic_load_explicit(&layout->committed, memory_order_relaxed) ? &layout->public : NULL;
}

strata_type_state_t registry_state(MPI_Datatype handle)
{
    const handle_slot_t *slot = handle_table_slot(&table, HANDLE_KEY(handle));
    const layout_t *layout = slot != NULL ? slot->value : NULL;
    if (layout != NULL)
        return layout->committed ? STRATA_TYPE_COMMITTED : STRATA_TYPE_UNCOMMITTED;
    return slot != NULL && !half_blind ? STRATA_TYPE_FREED : STRATA_TYPE_UNKNOWN;
}

void registry_created(MPI_Datatype handle, layout_t *layout)
{
    /* Behind a switch, its commit and its free may both go elsewhere. */
    if (layout != NULL && chain_has_stacks())
        layout->committed = true;
    bool committed = layout != NULL && layout->committed;
    layout = enter(handle, layout, true);
    if (layout != NULL && committed)
        watch(handle, layout);
}

void registry_returned(MPI_Datatype handle)
{
    pthread_mutex_lock(&lock);
    layout_t *layout = lookup(handle);
    if (layout != NULL)
        layout->references++;
    pthread_mutex_unlock(&lock);
    if (layout == NULL)
        registry_learn(handle);
}

void registry_committed(MPI_Datatype handle)
{
    layout_t *layout = (layout_t *)registry_learn(handle);
    if (layout != NULL && !atomic_exchange(&layout->committed, true))
        watch(handle, layout);
}

layout_t *registry_free(MPI_Datatype handle)
{
    pthread_mutex_lock(&lock);
    layout_t *layout = lookup(handle);
    bool last = layout != NULL && !layout->public.predefined && --layout->references == 0;
    if (last)
        handle_table_put(&table, HANDLE_KEY(handle), NULL);
    pthread_mutex_unlock(&lock);
    return last ? layout : NULL;
}

void registry_each(void (*visit)(MPI_Datatype handle, const layout_t *layout, void *context),
                   void *context)
{
    pthread_mutex_lock(&lock);
    const handle_slots_t *slots = table.slots;
    for (size_t i = 0; i <= slots->mask; i++) {
        const layout_t *layout = slots->items[i].value;
        if (layout != NULL && !layout->public.predefined)
            visit((MPI_Datatype)(uintptr_t)slots->items[i].key, layout, context);
    }
    pthread_mutex_unlock(&lock);
}
