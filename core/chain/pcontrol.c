/* Decides who hears an MPI_Pcontrol. */
#include "core/chain/pcontrol.h"

#include "core/chain/chain.h"

static STRATA_THREAD_LOCAL bool delivering;

int pcontrol_ignore(int level, ...)
{
    (void)level;
    return 0;
}

static bool listens(const layer_t *layer)
{
    if (layer->module != NULL || layer->source != LAYER_CONFIGURED)
        return layer->source != LAYER_AHEAD;
    if (chain.plan.pcontrol == CONFIG_PCONTROL_OFF)
        return false;
    return layer->plan->pcontrol || chain.plan.pcontrol == CONFIG_PCONTROL_ON;
}

void pcontrol_deliver(frame_t *frame)
{
    int result = 0;
    bool nested = delivering;
    delivering = true;
    for (size_t i = 0; i < chain.count && !nested; i++) {
        const layer_t *layer = chain.layers[i];
        if (layer->own[FUNCTION_MPI_Pcontrol] == NULL || !listens(layer))
            continue;
        frame_t copy = *frame;
        frame_call(&copy, layer->own[FUNCTION_MPI_Pcontrol]);
        if (result == 0)
            result = (int)copy.integers[0];
    }
    delivering = nested;
    frame->integers[0] = (uintptr_t)result;
}
