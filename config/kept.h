/* Which layers an upper tool's own traffic passes even during MPI_Finalize. */
#ifndef CONFIG_KEPT_H
#define CONFIG_KEPT_H

#include "config/plan.h"

#include <string.h>

/* Whether the layer has the wrappers of a STRATA_MODULE_ON_WIRE in its run of adjacent modules. */
static inline bool config_layer_is_kept(const config_plan_t *plan, const config_layer_t *layer)
{
    if (layer->module == NULL)
        return false;
    const config_layer_t *user = layer, *end = plan->layers + plan->layer_count;
    while (user > plan->layers && user[-1].module != NULL && user[-1].stack == layer->stack)
        user--;
    for (; user < end && user->module != NULL && user->stack == layer->stack; user++) {
        const char *needs = user->module->needs != NULL ? user->module->needs : "";
        if ((user->module->flags & STRATA_MODULE_ON_WIRE) &&
            (user == layer || strstr(needs, layer->module->name) != NULL))
            return true;
    }
    return false;
}

#endif
