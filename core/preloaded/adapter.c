/* Looks the adapter's functions up for its tool. */
#include "core/preloaded/adapter.h"

#include <stdio.h>
#include <string.h>

pnmpi_use_t adapter_use_of(const elf_file_t *tool)
{
    pnmpi_use_t highest = PNMPI_USE_NONE;
    for (size_t i = 1; i < tool->symbol_count; i++) {
        pnmpi_use_t use = pnmpi_use_of_symbol(elf_file_name(tool, tool->symbols[i].st_name),
                                              tool->symbols[i].st_shndx != SHN_UNDEF);
        highest = use > highest ? use : highest;
    }
    return highest;
}

void adapter_attach(layer_t *layer, const char *path)
{
    for (size_t m = 0; path != NULL && m < layer->member_count; m++)
        if (strcmp(layer->members[m].path, path) == 0)
            layer->adapter = &layer->members[m];
    layer_t **self =
        layer->adapter != NULL ? image_address_of(layer->adapter, PNMPI_ADAPTER_SELF) : NULL;
    if (self != NULL)
        *self = layer;
}

static strata_function_t find(const layer_t *layer, const char *prefix, const char *name)
{
    char symbol[2 * FUNCTION_NAME_MAX];
    if (layer->adapter == NULL ||
        snprintf(symbol, sizeof(symbol), "%s%s", prefix, name) >= (int)sizeof(symbol))
        return NULL;
    return (strata_function_t)image_address_of(layer->adapter, symbol);
}

strata_function_t adapter_wrapper(const layer_t *layer, int function, strata_function_t wrapper)
{
    strata_function_t enter = NULL;
    if (layer->pnmpi >= PNMPI_USE_TRACKED)
        enter = find(layer, PNMPI_ADAPTER_ENTER, function_name(function));
    return enter != NULL ? enter : wrapper;
}

strata_function_t adapter_import(const layer_t *layer, const char *name)
{
    bool shifted;
    int function = layer->adapter != NULL ? function_find(name, &shifted) : NO_FUNCTION;
    if (function == NO_FUNCTION)
        return find(layer, "", name);
    if (function >= C_FUNCTIONS || function == FUNCTION_MPI_Pcontrol)
        return NULL;
    if (shifted)
        return layer->pnmpi >= PNMPI_USE_TRACKED ? find(layer, "X", name + 1) : NULL;
    return layer->pnmpi == PNMPI_USE_MOVING ? find(layer, PNMPI_ADAPTER_AGAIN, name) : NULL;
}
