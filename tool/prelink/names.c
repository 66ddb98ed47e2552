/* The first wrapper of a function keeps its name, so that the program calls it directly. Every
 * other global of a layer gets a prefix, so that each instance has its own. */
#include "tool/prelink/names.h"

#include "config/kept.h"
#include "config/names.h"

#include <string.h>

#define FORMAT(link, ...) config_format((link)->work->arena, __VA_ARGS__)

static bool is_function(symbols_t symbols, const char *name)
{
    const symbol_t *symbol = symbols_find(symbols, name);
    return symbol != NULL && symbol->defined && symbol->function;
}

const char *names_function(const prelink_t *link, const char *symbol)
{
    const char *name = symbol + (symbol[0] == 'P' || symbol[0] == 'X');
    if (!config_starts_with(name, "MPI") || strpbrk(name, "abcdefghijklmnopqrstuvwxyz") == NULL)
        return NULL;
    return is_function(link->core, name) || names_library(link, name) != NULL ? name : NULL;
}

const char *names_library(const prelink_t *link, const char *function)
{
    const char *shifted = FORMAT(link, "P%s", function);
    return is_function(link->trial.library, shifted) ? shifted : NULL;
}

static const char *bottom_of(const prelink_t *link, const char *function)
{
    const char *bottom = FORMAT(link, "strata_bottom_%s", function);
    return symbols_define(link->core, bottom) && names_library(link, function) ? bottom : NULL;
}

static const unit_t *first_wrapping(const prelink_t *link, size_t stack, size_t position,
                                    const char *function, bool quiet)
{
    for (; position < link->plan->layer_count && link->units[position].plan->stack == stack;
         position++)
        if (symbols_define(link->units[position].symbols, function) &&
            !(quiet && link->units[position].plan->bypass &&
              !config_layer_is_kept(link->plan, link->units[position].plan)))
            return &link->units[position];
    return NULL;
}

bool names_is_stubbed(const prelink_t *link, const char *function)
{
    return bottom_of(link, function) != NULL ||
           (link->marking && symbols_define(link->core, function) &&
            first_wrapping(link, 0, 0, function, false) != NULL);
}

static bool is_called_directly(const prelink_t *link, const unit_t *unit, const char *function)
{
    return names_function(link, function) == function && !names_is_stubbed(link, function) &&
           first_wrapping(link, 0, 0, function, false) == unit;
}

static bool enters_by_adapter(const prelink_t *link, const unit_t *unit, const char *function)
{
    return unit->pnmpi >= PNMPI_USE_TRACKED &&
           symbols_define(link->adapter, FORMAT(link, PNMPI_ADAPTER_ENTER "%s", function));
}

/* The program may call a tool's own functions, and then means the first instance that has them. */
static bool is_for_the_program(const prelink_t *link, const unit_t *unit, const char *symbol)
{
    if (!symbols_import(link->trial.program, symbol) || strncasecmp(symbol, "mpi_", 4) == 0 ||
        names_function(link, symbol) != NULL)
        return false;
    for (size_t i = 0; i < unit->position; i++)
        if (symbols_define(link->units[i].symbols, symbol))
            return false;
    return true;
}

/* Fortran's common blocks, which hold MPI_IN_PLACE and its kin, must stay the library's. */
static bool is_the_librarys(const prelink_t *link, const unit_t *unit, const char *symbol)
{
    bool known = symbols_find(link->trial.library, symbol) != NULL;
    for (size_t i = 0; i < link->trial.binding_count; i++)
        known |= symbols_find(link->trial.bindings[i].symbols, symbol) != NULL;
    return known && strncasecmp(symbol, "mpi", 3) == 0 && !is_function(unit->symbols, symbol);
}

const char *names_of_unit(const prelink_t *link, const unit_t *unit, const char *symbol)
{
    if ((is_called_directly(link, unit, symbol) && !enters_by_adapter(link, unit, symbol)) ||
        is_for_the_program(link, unit, symbol) || is_the_librarys(link, unit, symbol))
        return symbol;
    return FORMAT(link, "strata_%zu_%s", unit->position, symbol);
}

const char *names_of_adapter(const prelink_t *link, const unit_t *unit, const char *symbol)
{
    if (config_starts_with(symbol, PNMPI_ADAPTER_ENTER)) {
        const char *function = symbol + strlen(PNMPI_ADAPTER_ENTER);
        if (enters_by_adapter(link, unit, function) && is_called_directly(link, unit, function))
            return function;
    }
    return FORMAT(link, "strata_%zua_%s", unit->position, symbol);
}

const char *names_of_runtime(const prelink_t *link, const char *symbol)
{
    return FORMAT(link, "strata_runtime_%s", symbol);
}

const char *names_of_binding(const prelink_t *link, const char *symbol)
{
    return FORMAT(link, "strata_binding_%s", symbol);
}

const char *names_entry(const prelink_t *link, const unit_t *unit, const char *function)
{
    if (enters_by_adapter(link, unit, function))
        return names_of_adapter(link, unit, FORMAT(link, PNMPI_ADAPTER_ENTER "%s", function));
    return names_of_unit(link, unit, function);
}

const char *names_next(const prelink_t *link, const unit_t *unit, const char *function, bool quiet)
{
    const char *bottom = bottom_of(link, function);
    const unit_t *below = first_wrapping(link, unit->plan->stack, unit->position + 1, function,
                                         quiet && bottom == NULL);
    if (below != NULL && strcmp(function, "MPI_Pcontrol") != 0)
        return names_entry(link, below, function);
    return bottom != NULL ? bottom : names_library(link, function);
}
