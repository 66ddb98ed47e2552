/* Decides where a module's calls go, in the cases that an adapter does not settle by itself. */
#include "pnmpi/runtime/position.h"

#include "pnmpi/runtime/entries.h"

/* On x86-64 XMPI_X jumps through the position without testing it, so there the assembly defines a
 * row that leads back to the adapter. */
#ifndef PNMPI_ASSEMBLY
const strata_function_t pnmpi_nowhere[1];
#endif

STRATA_THREAD_LOCAL pnmpi_row_t pnmpi_position = pnmpi_nowhere;

static const char *const names[FUNCTIONS] = {
#define CALL(id, name, ...) #name,
#define PASSAGE CALL
#define PCONTROL(id, name) #name,
#define UNDECLARED PCONTROL
#include "pnmpi-calls.def"
};

static pnmpi_adapter_t *adapters;

const char *position_function_name(int function)
{
    return function >= 0 && function < FUNCTIONS ? names[function] : NULL;
}

static int own_handle(const pnmpi_adapter_t *adapter)
{
    const strata_layer_info_t *layer = adapter != NULL ? strata_layer_of(adapter->instance) : NULL;
    return layer != NULL ? entries_handle_of(layer->position) : -1;
}

static void place(pnmpi_adapter_t *adapter)
{
    const entry_t *entry = entries_at(own_handle(adapter));
    if (entry != NULL && entry->below != NULL)
        adapter->below = entry->below;
}

void pnmpi_attach(pnmpi_adapter_t *adapter)
{
    for (int function = 0; function < FUNCTIONS; function++)
        adapter->wrappers[function] =
            (strata_function_t)strata_layer_symbol(adapter->instance, names[function]);
    adapter->next = adapters;
    adapters = adapter;
    place(adapter);
}

const pnmpi_adapter_t *position_open(void)
{
    for (pnmpi_adapter_t *adapter = adapters; adapter != NULL; adapter = adapter->next)
        place(adapter);
    return adapters;
}

int pnmpi_self(const pnmpi_adapter_t *adapter)
{
    pnmpi_row_t position = pnmpi_position;
    if (position == pnmpi_nowhere ||
        (adapter != NULL && (!adapter->roams || position == adapter->below)))
        return own_handle(adapter);
    int handle = (int)pnmpi_start_count - 1;
    while (handle >= 0 && entries_at(handle)->below != position)
        handle--;
    return handle;
}

PNMPI_status_t pnmpi_move(int handle)
{
    const entry_t *entry = entries_at(handle);
    if (entry == NULL || entry->below == NULL)
        return PNMPI_NOSTACK;
    pnmpi_position = entry->below;
    return PNMPI_SUCCESS;
}

/* While layers are being loaded, and for a handle past the last, there is only the library. */
static strata_function_t start_at(int handle, int function)
{
    if ((unsigned)handle < pnmpi_start_count)
        return pnmpi_starts[handle][function];
    return entries_end_of(0)[function];
}

strata_function_t pnmpi_route(const pnmpi_adapter_t *adapter, int handle, int function)
{
    if (handle >= 0)
        return start_at(handle, function);
    if (adapter->roams && pnmpi_position != pnmpi_nowhere)
        return pnmpi_position[function];
    return adapter->below != pnmpi_nowhere ? adapter->below[function] : start_at(-1, function);
}

strata_function_t pnmpi_route_passage(const pnmpi_adapter_t *adapter, int handle, int function)
{
    const entry_t *from = entries_at(adapter->moves ? own_handle(adapter) : pnmpi_self(adapter));
    const entry_t *to = entries_at(handle >= 0 ? handle : pnmpi_self(adapter));
    if (from != NULL && to != NULL && to->stack != from->stack &&
        !strata_stack_claim(to->stack, function))
        return entries_end_of(to->stack)[function];
    return pnmpi_route(adapter, handle, function);
}

strata_function_t pnmpi_route_again(const pnmpi_adapter_t *adapter, int function)
{
    int self = pnmpi_self(adapter);
    const entry_t *entry = entries_at(self);
    /* Not its stack's top: a provider that was added above it has seen the call. */
    if (pnmpi_start_count > 0 && entry != NULL && entry->layer != NULL &&
        entry->layer->instance == adapter->instance && entry->start != entry->layer->position)
        return strata_stack_routes(entry->stack, entry->layer->position)[function];
    return start_at(self, function);
}
