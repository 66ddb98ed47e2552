/* Learns shortcuts, and unwinds where there is none. */
#include "shortcut.h"

#include <errno.h>
#include <stdlib.h>
#include <strata/chain.h>
#include <string.h>
#include <sys/auxv.h>

enum {
    BYTE_LIMIT = 4 << 20, /* of one thread's shortcuts */
    ATTEMPT_LIMIT = 8,    /* for one state, whose stack may differ in size every time */
    WASTE_LIMIT = 64,     /* before the faster unwinder is worth loading */
    BUCKET_LIMIT = 64,    /* a recursion may reach one call at one depth by thousands of paths */
    OWN_FRAMES = 8,       /* at most, between an unwinder and the base */
    ENTRY_BYTES = 64,     /* at most, of the program's _start */
};

/* Too large for the stack of a thread that is not ours. */
typedef struct scratch {
    unwound_t stack;
    void *addresses[STACK_DEPTH + OWN_FRAMES];
} scratch_t;

const shortcut_t no_shortcut;
static const strata_callsites_t *sites;
static uintptr_t program_entry;

void shortcuts_open(const strata_callsites_t *callsites)
{
    sites = callsites;
    program_entry = getauxval(AT_ENTRY);
}

/* The place of the address, or `count`. */
static int place_of(void *const *addresses, int count, const void *address)
{
    int place = 0;
    while (place < count && addresses[place] != address)
        place++;
    return place;
}

/* A prelinked program holds the tools too, so only the core's note tells where their frames end. */
static const strata_state_t *state_of(const strata_call_t *call, void *const *addresses, int count)
{
    if (count > 0 && (uintptr_t)addresses[count - 1] - program_entry < ENTRY_BYTES)
        count--;
    int first = place_of(addresses, count, strata_caller.address);
    if (first == count)
        first = 0;
    return graph_state(call, addresses + first, count - first);
}

static const strata_state_t *unwind_slowly(scratch_t *scratch, const strata_call_t *call,
                                           const uintptr_t *base)
{
    stack_unwind(&scratch->stack, base);
    for (int i = 0; i < scratch->stack.count; i++)
        scratch->addresses[i] = (void *)scratch->stack.frames[i].address;
    return state_of(call, scratch->addresses, scratch->stack.count);
}

/* False if it did not get as far as the program. */
static bool unwind_quickly(scratch_t *scratch, const strata_call_t *call,
                           const strata_state_t **state)
{
    int count = sites->backtrace(scratch->addresses, STACK_DEPTH + OWN_FRAMES);
    /* Where a path is cut short, both unwinders must cut it at the same frame. */
    if (count >= STACK_DEPTH || place_of(scratch->addresses, count, strata_caller.address) >= count)
        return false;
    *state = state_of(call, scratch->addresses, count);
    return true;
}

static uint8_t *attempts_at(const shortcuts_t *shortcuts, const strata_state_t *state)
{
    return &shortcuts->attempts[state != NULL ? state->number : 0];
}

static bool is_worth_learning(const shortcuts_t *shortcuts, const strata_state_t *state)
{
    return shortcuts->bytes < BYTE_LIMIT && *attempts_at(shortcuts, state) < ATTEMPT_LIMIT;
}

/* From the stack that was unwound last. */
static shortcut_t *learn(shortcuts_t *shortcuts, const strata_call_t *call,
                         const strata_state_t *state)
{
    if (!is_worth_learning(shortcuts, state))
        return NULL;
    ++*attempts_at(shortcuts, state);
    const unwound_t *stack = &shortcuts->scratch->stack;
    size_t count = stack_witnesses(stack, NULL);
    size_t size = sizeof(shortcut_t) + count * sizeof(witness_t);
    shortcut_t *shortcut = count > 0 ? malloc(size) : NULL;
    if (shortcut == NULL)
        return NULL;
    *shortcut = (shortcut_t){stack->base, call->function, state, NULL, shortcut->witnesses + count};
    stack_witnesses(stack, shortcut->witnesses);
    shortcuts->bytes += size;
    return shortcut;
}

static bool prepare(shortcuts_t *shortcuts, bool crowded)
{
    size_t states = (size_t)graph.states.limit + 1;
    if (shortcuts->attempts == NULL)
        shortcuts->attempts = calloc(states, 1);
    if (shortcuts->scratch == NULL)
        shortcuts->scratch = malloc(sizeof(scratch_t));
    if (crowded && shortcuts->overflow == NULL)
        shortcuts->overflow = calloc(states, sizeof(shortcut_t *));
    return shortcuts->attempts != NULL && shortcuts->scratch != NULL &&
           (!crowded || shortcuts->overflow != NULL);
}

static shortcut_t **overflow_at(const shortcuts_t *shortcuts, const strata_state_t *state)
{
    return &shortcuts->overflow[state != NULL ? state->number : 0];
}

/* The first of the list that holds, or else no_shortcut and the list's length. */
static inline __attribute__((always_inline, no_sanitize_address)) const shortcut_t *
search(const shortcut_t *list, const strata_call_t *call, const uintptr_t *base, size_t *length)
{
    for (*length = 0; list != NULL; list = list->next, ++*length)
        if (shortcut_holds(list, call, base))
            return list;
    return &no_shortcut;
}

/* `bucket` is NULL if it is full. Then a shortcut is kept by its state: it cannot be found without
 * unwinding, but it serves whenever the thread takes the way that it took last time. */
static __attribute__((no_sanitize_address)) const strata_state_t *
unwind(shortcuts_t *shortcuts, const strata_call_t *call, const uintptr_t *base,
       shortcut_t **bucket, const shortcut_t **taken)
{
    const strata_state_t *state = NULL;
    size_t length;
    if (!prepare(shortcuts, bucket == NULL))
        return NULL;
    if ((bucket == NULL || shortcuts->wasted >= WASTE_LIMIT) &&
        unwind_quickly(shortcuts->scratch, call, &state)) {
        if (bucket == NULL)
            *taken = search(*overflow_at(shortcuts, state), call, base, &length);
        if (*taken != &no_shortcut || !is_worth_learning(shortcuts, state))
            return state;
    }
    const strata_state_t *guess = state;
    state = unwind_slowly(shortcuts->scratch, call, base);
    /* libunwind guesses its way through code with no unwinding tables, and the compiler's stops. */
    if (guess != NULL && guess != state)
        ++*attempts_at(shortcuts, guess);
    if (bucket == NULL) {
        bucket = overflow_at(shortcuts, state);
        if ((*taken = search(*bucket, call, base, &length)) != &no_shortcut)
            return state;
    }
    shortcut_t *learnt = learn(shortcuts, call, state);
    shortcuts->wasted += learnt == NULL && shortcuts->wasted < WASTE_LIMIT;
    if (learnt != NULL) {
        learnt->next = *bucket;
        *taken = *bucket = learnt;
    }
    return state;
}

__attribute__((no_sanitize_address)) const strata_state_t *shortcuts_find(shortcuts_t *shortcuts,
                                                                          const strata_call_t *call,
                                                                          const uintptr_t *base,
                                                                          const shortcut_t **taken)
{
    shortcut_t **bucket =
        &shortcuts->buckets[hash_pair(strata_caller.address, base, SHORTCUT_BUCKET_BITS)];
    size_t length;
    if ((*taken = search(*bucket, call, base, &length)) != &no_shortcut)
        return (*taken)->state;
    int error = errno;
    const strata_state_t *state =
        unwind(shortcuts, call, base, length < BUCKET_LIMIT ? bucket : NULL, taken);
    errno = error;
    return state;
}

static void free_lists(shortcut_t **lists, size_t count)
{
    for (size_t i = 0; lists != NULL && i < count; i++)
        for (shortcut_t *next, *shortcut = lists[i]; shortcut != NULL; shortcut = next) {
            next = shortcut->next;
            free(shortcut);
        }
}

void shortcuts_clear(shortcuts_t *shortcuts)
{
    free_lists(shortcuts->buckets, 1 << SHORTCUT_BUCKET_BITS);
    free_lists(shortcuts->overflow, (size_t)graph.states.count + 1);
    free((void *)shortcuts->overflow);
    free(shortcuts->attempts);
    free(shortcuts->scratch);
    memset(shortcuts, 0, sizeof(*shortcuts));
}
