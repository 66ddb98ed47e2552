/* Gives threads their walkers, and moves them. */
#include "walker.h"

#include <pthread.h>
#include <stdlib.h>

#define PEEK(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define POST(object, value) atomic_store_explicit(&(object), value, memory_order_release)

const strata_edge_t no_edge;
static pass_t no_pass = {.likely = &no_pass, .shortcut = &no_shortcut};
static walker_t no_walker = {.last = &no_pass};

STRATA_THREAD_LOCAL walker_t *walker_mine = &no_walker;
static walker_t *_Atomic newest;
static pthread_key_t ending;

static void set_adrift(walker_t *walker, const strata_state_t *state)
{
    walker->adrift.to = state;
    walker->last = &walker->adrift;
}

/* If a later destructor of the thread calls MPI, it takes a walker again and this runs once more.
 */
static void give_back(void *argument)
{
    walker_t *walker = argument;
    walker->stance = STANCE_AFTER;
    set_adrift(walker, NULL);
    for (pass_t *pass = walker->newest_pass; pass != NULL; pass = pass->older)
        pass->shortcut = &no_shortcut;
    shortcuts_clear(&walker->shortcuts);
    walker_mine = &no_walker;
    walker->taken = false;
}

bool walker_open(void)
{
    return pthread_key_create(&ending, give_back) == 0;
}

const walker_t *walker_newest(void)
{
    return newest;
}

static walker_t *take_walker(void)
{
    for (walker_t *walker = newest; walker != NULL; walker = walker->older)
        if (!atomic_exchange(&walker->taken, true))
            return walker;

    walker_t *walker = calloc(1, sizeof(*walker));
    if (walker == NULL)
        return NULL;
    walker->adrift.likely = &no_pass;
    set_adrift(walker, NULL);
    walker->taken = true;
    walker->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &walker->older, walker)) {
    }
    return walker;
}

/* NULL if it does not fit. */
static pass_t *find_pass(walker_t *walker, const strata_state_t *from, const strata_state_t *to)
{
    pass_t **bucket = &walker->buckets[hash_pair(from, to, PASS_BUCKET_BITS)], *pass = *bucket;
    while (pass != NULL && (pass->edge->to != to || pass->edge->from != from))
        pass = pass->next;
    if (pass != NULL)
        return pass;
    const strata_edge_t *edge = graph_edge(from, to);
    if (edge == NULL || (pass = malloc(sizeof(*pass))) == NULL)
        return NULL;
    *pass = (pass_t){.likely = &no_pass,
                     .shortcut = &no_shortcut,
                     .edge = edge,
                     .tick = !(to->function->traits & STRATA_TRAIT_POLLS),
                     .to = to,
                     .next = *bucket,
                     .older = walker->newest_pass};
    walker->newest_pass = *bucket = pass;
    return pass;
}

/* The pass to the call's state, if the likely one is not. NULL if there is none. */
static __attribute__((noinline)) pass_t *turn(const strata_call_t *call, const uintptr_t *base)
{
    walker_t *walker = walker_mine;
    if (walker == &no_walker) {
        if ((walker = take_walker()) == NULL)
            return NULL;
        walker_mine = walker;
        pthread_setspecific(ending, walker);
    }
    const shortcut_t *shortcut;
    const strata_state_t *state = shortcuts_find(&walker->shortcuts, call, base, &shortcut);
    pass_t *last = PEEK(walker->last);
    pass_t *pass = state != NULL ? find_pass(walker, PEEK(last->to), state) : NULL;
    if (pass == NULL) {
        graph.full = true;
        set_adrift(walker, state);
        return NULL;
    }
    pass->shortcut = shortcut;
    if (last != &walker->adrift)
        last->likely = pass;
    return pass;
}

/* Its frame is the base of all shortcuts. Asking for that address makes it save the caller's frame
 * pointer there. */
__attribute__((noinline, no_sanitize_address)) walker_t *walker_step(strata_call_t *call,
                                                                     stance_t stance)
{
    const uintptr_t *base = __builtin_frame_address(0);
    pass_t *pass = PEEK(walker_mine->last)->likely;
    if (strata_unlikely(!shortcut_holds(pass->shortcut, call, base)))
        pass = turn(call, base);
    walker_t *walker = walker_mine;
    if (strata_likely(pass != NULL)) {
        uint64_t calls = PEEK(walker->calls) + pass->tick;
        POST(walker->calls, calls);
        POST(pass->count, PEEK(pass->count) + 1);
        POST(pass->latest, calls);
        POST(walker->last, pass);
    }
    call->edge = pass != NULL ? pass->edge : &no_edge;
    walker_set_stance(walker, stance);
    return walker;
}
