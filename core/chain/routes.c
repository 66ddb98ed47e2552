/* Points each entry point at the first layer that wraps it. */
#include "core/chain/routes.h"

#include "core/chain/chain.h"
#include "core/chain/ends.h"
#include "core/chain/library.h"
#include "core/entry/stubs.h"

#include <strata/chain.h>

static bool marking;

void strata_caller_enable(void)
{
    marking = true;
}

/* A tool that precedes us hears of a Fortran call as it would from a binding that calls MPI_X,
 * unless it has seen the call in Fortran already. */
static strata_function_t first_ahead(int function)
{
    for (size_t i = 0; i < chain.unconfigured && chain.layers[i]->source == LAYER_AHEAD; i++) {
        const layer_t *layer = chain.layers[i];
        bool seen = false;
        for (int twin = C_FUNCTIONS; layer->own[function] != NULL && twin < FUNCTIONS; twin++)
            seen |= layer->own[twin] != NULL && function_token(twin) == function_token(function);
        if (layer->own[function] != NULL && !seen)
            return layer->own[function];
    }
    return NULL;
}

static void store(strata_function_t *slot, strata_function_t target)
{
    __atomic_store_n(slot, target, __ATOMIC_RELEASE);
}

void routes_prepare(void)
{
    for (int function = 0; function < C_FUNCTIONS; function++) {
        strata_function_t library = library_function(function);
        store(&stub_helpers[function], library != NULL ? library : stub_trap(function));
        store(&stub_gates[function], stub_helpers[function]);
    }
}

void routes_publish(routes_mode_t mode)
{
    /* Bindings size arrays by this, so it must be the size that the program knows. */
    store(&stub_helpers[FUNCTION_MPI_Comm_size], chain_query(FUNCTION_MPI_Comm_size));
    for (int function = 0; function < C_FUNCTIONS; function++) {
        strata_function_t library = library_function(function);
        strata_function_t head = chain_top(0, function);
        strata_function_t ahead = first_ahead(function);
        bool wrapped = head != library;
        if (head == NULL || ends_traps(function) || (mode == ROUTES_TRAPPED && wrapped))
            head = stub_trap(function);
        store(&stub_heads[function], head);
        store(&stub_gates[function], ahead != NULL ? ahead : head);
        store(&stub_entries[function], marking && head != library ? stub_mark(function) : head);
    }
}
