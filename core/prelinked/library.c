/* The MPI library, as the linker found it. */
#include "core/chain/library.h"

#include "patcher/prelink_table.h"

#include <string.h>

static strata_function_t functions[FUNCTIONS];
static const char *family;
static uintptr_t world;

bool library_find(void)
{
    for (const prelink_row_t *row = strata_prelink_table; row->kind != PRELINK_END; row++) {
        bool shifted;
        if (row->kind == PRELINK_PLAN)
            family = row->name;
        if (row->kind != PRELINK_LIBRARY)
            continue;
        int function = function_find(row->name, &shifted);
        if (function != NO_FUNCTION)
            functions[function] = (strata_function_t)row->address;
        else if (strcmp(row->name, "ompi_mpi_comm_world") == 0)
            world = (uintptr_t)row->address;
    }
    return true;
}

const char *library_family(void)
{
    return family;
}

strata_function_t library_function(int function)
{
    return functions[function];
}

const image_t *library_image(void)
{
    static const image_t none = {.path = ""};
    return &none;
}

uintptr_t library_open_mpi_world(void)
{
    return world;
}
