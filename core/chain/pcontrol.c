/* Decides who hears an MPI_Pcontrol, and with which arguments. docs/configuration.md lists the
 * modes. */
#include "core/chain/pcontrol.h"

#include "core/chain/chain.h"

#include <string.h>

/* The addressed form, whose numbers PnMPI's headers fix:
 *     MPI_Pcontrol(3, level, type, handle | count, handles [, results], size, payload) */
enum {
    ADDRESSED_LEVEL = 3,
    TO_SEVERAL = 1,
    BY_POINTER = 2,
    WITH_RESULTS = 4,
    BLOCK_MAX = 8000,
    REFUSED = -1,
};

static STRATA_THREAD_LOCAL bool delivering;

int strata_bottom_MPI_Pcontrol(int level, ...)
{
    (void)level;
    return 0;
}

static int tell(const layer_t *layer, const frame_t *frame)
{
    if (layer->own[FUNCTION_MPI_Pcontrol] == NULL)
        return 0;
    frame_t copy = *frame;
    frame_call(&copy, layer->own[FUNCTION_MPI_Pcontrol]);
    return (int)copy.integers[0];
}

/* Modules count phases, and a tool that came with the program is in no configuration. */
static bool always_hears(const layer_t *layer)
{
    return layer->module != NULL || layer->source == LAYER_LINKED;
}

static int tell_all(const frame_t *frame, bool tools_too)
{
    config_pcontrol_t mode = chain.plan.pcontrol;
    bool stops =
        chain.plan.with == NULL && (mode == CONFIG_PCONTROL_INT || mode == CONFIG_PCONTROL_TYPED);
    int result = 0;
    for (size_t i = 0; i < chain.count; i++) {
        const layer_t *layer = chain.layers[i];
        bool asked = layer->source == LAYER_CONFIGURED &&
                     (layer->plan->pcontrol || mode == CONFIG_PCONTROL_ON);
        if (always_hears(layer) || (tools_too && asked && !(stops && result != 0))) {
            int answer = tell(layer, frame);
            result = result != 0 ? result : answer;
        }
    }
    return result;
}

static int tell_entry(int entry, const frame_t *frame)
{
    for (size_t i = 0; entry >= 0 && i < chain.count; i++)
        if (chain.layers[i]->plan->entry == entry)
            return always_hears(chain.layers[i]) ? 0 : tell(chain.layers[i], frame);
    for (size_t i = 0; entry >= 0 && i < chain.plan.stack_count; i++)
        if (chain.plan.stacks[i].entry == entry)
            return 0;
    return REFUSED;
}

/* Makes the call that a receiver gets: the level, then the payload from argument `next` on. Doubles
 * stay in their registers; those of a block are put there too, as it does not say what it holds. */
static bool unwrap(const frame_t *frame, size_t next, frame_t *call, uintptr_t *words)
{
    int size = (int)frame_argument(frame, next++);
    size_t count = 1;
    *call = *frame;
    words[0] = frame_argument(frame, 1);
    if (((int)frame_argument(frame, 2) & BY_POINTER) == 0) {
        while (next < FRAME_INTEGER_REGISTERS + frame->stack_words)
            words[count++] = frame_argument(frame, next++);
    } else if (frame_argument(frame, next) != 0) {
        if (size < 0 || size > BLOCK_MAX)
            return false;
        memcpy(&words[1], (const void *)frame_argument(frame, next), (size_t)size);
        count += ((size_t)size + sizeof(*words) - 1) / sizeof(*words);
        for (size_t i = 0; i < FRAME_VECTOR_REGISTERS; i++)
            memcpy(call->vectors[i], &words[1 + i], sizeof(*words));
        call->extra = FRAME_VECTOR_REGISTERS;
    }
    memcpy(call->integers, words, FRAME_INTEGER_REGISTERS * sizeof(*words));
    call->stack = words + FRAME_INTEGER_REGISTERS;
    call->stack_words = count > FRAME_INTEGER_REGISTERS ? count - FRAME_INTEGER_REGISTERS : 0;
    return true;
}

static int tell_addressed(const frame_t *frame)
{
    int type = (int)frame_argument(frame, 2);
    size_t next = 3;
    int first = (int)frame_argument(frame, next++);
    int count = type & TO_SEVERAL ? first : 1;
    const int *entries = type & TO_SEVERAL ? (const int *)frame_argument(frame, next++) : &first;
    int *results = NULL;
    if ((type & TO_SEVERAL) && (type & WITH_RESULTS))
        results = (int *)frame_argument(frame, next++);

    uintptr_t words[1 + BLOCK_MAX / sizeof(uintptr_t)] = {0};
    frame_t call;
    if (entries == NULL || !unwrap(frame, next, &call, words))
        return REFUSED;
    int result = 0;
    for (int i = 0; i < count; i++) {
        int answer = tell_entry(entries[i], &call);
        result = answer != 0 ? answer : result;
        if (results != NULL)
            results[i] = answer;
    }
    return result;
}

static int deliver(const frame_t *frame)
{
    config_pcontrol_t mode = chain.plan.pcontrol;
    bool addressed = (int)frame_argument(frame, 0) == ADDRESSED_LEVEL &&
                     (mode == CONFIG_PCONTROL_PNMPI || mode == CONFIG_PCONTROL_MIXED);
    if (!addressed && mode != CONFIG_PCONTROL_PNMPI)
        return tell_all(frame, mode != CONFIG_PCONTROL_OFF);
    tell_all(frame, false);
    return addressed ? tell_addressed(frame) : REFUSED;
}

void pcontrol_deliver(frame_t *frame)
{
    int result = 0;
    /* A tool that forwards the call by its plain name must not start it over. */
    if (!delivering) {
        delivering = true;
        result = deliver(frame);
        delivering = false;
    }
    frame->integers[0] = (uintptr_t)result;
}
