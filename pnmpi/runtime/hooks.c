/* Finds a hook by its name, and runs it at its module's position. */
#include "pnmpi/runtime/hooks.h"

#include "pnmpi/runtime/entries.h"
#include "pnmpi/runtime/say.h"

#include <strata/offers.h>

/* What a module offers without using PnMPI's interface, and so without loading this runtime. */
static void register_offers(const strata_layer_info_t *layer, int handle)
{
    const strata_offers_t *offers = layer->module != NULL ? strata_offers_of(layer) : NULL;
    if (offers == NULL)
        return;
    pnmpi_name_set(handle, offers->name);
    for (size_t i = 0; i < offers->service_count; i++)
        pnmpi_service_add(handle, &offers->services[i]);
    for (size_t i = 0; i < offers->global_count; i++)
        pnmpi_global_add(handle, &offers->globals[i]);
}

void hooks_read_names(void)
{
    const strata_layer_info_t *layer;
    for (size_t position = 0; (layer = strata_layer_info(position)) != NULL; position++) {
        const char *const *name = strata_layer_symbol(layer->instance, "PNMPI_ModuleName");
        int handle = entries_handle_of(position);
        say_debug(PNMPI_DEBUG_MODULE, "Loading module %s, with handle %d\n", layer->name, handle);
        register_offers(layer, handle);
        /* Unless it has registered a name already, as it was loaded or opened. */
        if (name != NULL && *name != NULL && entries_at(handle)->name == layer->module)
            pnmpi_name_set(handle, *name);
    }
}

static bool call(const strata_layer_info_t *layer, const char *name)
{
    strata_function_t hook = (strata_function_t)strata_layer_symbol(layer->instance, name);
    if (hook == NULL)
        return false;
    say_debug(PNMPI_DEBUG_CALL, "Calling %s hook in module '%s'.\n", name, layer->name);
    pnmpi_row_t outer = pnmpi_position;
    pnmpi_move(entries_handle_of(layer->position));
    hook();
    pnmpi_position = outer;
    return true;
}

void hooks_call_all(const char *hook)
{
    const strata_layer_info_t *layer;
    say_debug(PNMPI_DEBUG_INIT, "Checking for %s hook in all modules.\n", hook);
    for (size_t position = 0; (layer = strata_layer_info(position)) != NULL; position++)
        call(layer, hook);
}

void pnmpi_hook_next(int handle, const char *hook, bool inclusive)
{
    const entry_t *entry = entries_get(handle);
    if (entry == NULL)
        return;
    size_t position = entry->start;
    if (!inclusive)
        position = entry->layer != NULL ? entry->layer->position + 1 : entry->line->first;
    for (const strata_layer_info_t *layer;
         (layer = strata_layer_info(position)) != NULL && layer->stack == entry->stack; position++)
        if (call(layer, hook))
            return;
}
