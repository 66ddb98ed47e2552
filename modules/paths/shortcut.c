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

static bool prepare(shortcuts_t *shortcuts)
{
    if (shortcuts->attempts == NULL)
        shortcuts->attempts = calloc((size_t)graph.states.limit + 1, 1);
    if (shortcuts->scratch == NULL)
        shortcuts->scratch = malloc(sizeof(scratch_t));
    return shortcuts->attempts != NULL && shortcuts->scratch != NULL;
}

static const strata_state_t *unwind(shortcuts_t *shortcuts, const strata_call_t *call,
                                    const uintptr_t *base, shortcut_t **learnt)
{
    const strata_state_t *state = NULL;
    if (!prepare(shortcuts))
        return NULL;
    if (shortcuts->wasted >= WASTE_LIMIT && unwind_quickly(shortcuts->scratch, call, &state) &&
        !is_worth_learning(shortcuts, state))
        return state;
    const strata_state_t *guess = state;
    state = unwind_slowly(shortcuts->scratch, call, base);
    /* libunwind guesses its way through code with no unwinding tables, and the compiler's stops. */
    if (guess != NULL && guess != state)
        ++*attempts_at(shortcuts, guess);
    *learnt = learn(shortcuts, call, state);
    shortcuts->wasted += *learnt == NULL && shortcuts->wasted < WASTE_LIMIT;
    return state;
}

__attribute__((no_sanitize_address)) const strata_state_t *shortcuts_find(shortcuts_t *shortcuts,
                                                                          const strata_call_t *call,
                                                                          const uintptr_t *base,
                                                                          const shortcut_t **taken)
{
    shortcut_t **bucket =
        &shortcuts->buckets[hash_pair(strata_caller.address, base, SHORTCUT_BUCKET_BITS)];
    for (const shortcut_t *shortcut = *bucket; shortcut != NULL; shortcut = shortcut->next)
        if (shortcut_holds(shortcut, call, base)) {
            *taken = shortcut;
            return shortcut->state;
        }

    int error = errno;
    shortcut_t *learnt = NULL;
    const strata_state_t *state = unwind(shortcuts, call, base, &learnt);
    errno = error;
    if (learnt != NULL) {
        learnt->next = *bucket;
        *bucket = learnt;
    }
    *taken = learnt != NULL ? learnt : &no_shortcut;
    return state;
}

void shortcuts_clear(shortcuts_t *shortcuts)
{
    for (size_t i = 0; i < 1 << SHORTCUT_BUCKET_BITS; i++)
        for (shortcut_t *next, *shortcut = shortcuts->buckets[i]; shortcut != NULL;
             shortcut = next) {
            next = shortcut->next;
            free(shortcut);
        }
    free(shortcuts->attempts);
    free(shortcuts->scratch);
    memset(shortcuts, 0, sizeof(*shortcuts));
}
