/* Finds the program's MPI library among the loaded binaries. */
#include "core/chain/library.h"

#include "core/loader/owner.h"
#include "patcher/mpi_family.h"

#include <dlfcn.h>
#include <string.h>

static image_t library;
static bool found;
static strata_function_t functions[C_FUNCTIONS];

static bool consider(const image_t *image, void *context)
{
    (void)context;
    /* An MPI that is linked into the program itself is called directly, and never through us. */
    if (image->position == 0 || !owner_is_library(image))
        return true;
    library = *image;
    for (int function = 0; function < C_FUNCTIONS; function++) {
        char shifted[FUNCTION_NAME_MAX];
        void *address = image_address_of(image, function_shifted_name(function, shifted));
        if (address == NULL)
            address = image_address_of(image, function_name(function));
        functions[function] = (strata_function_t)address;
    }
    found = true;
    return false;
}

bool library_find(void)
{
    if (!found)
        image_visit(consider, NULL);
    return found;
}

const image_t *library_image(void)
{
    return &library;
}

const char *library_family(void)
{
    const char *soname = image_soname(&library);
    /* The standard ABI has handles of its own, whoever implements it. */
    if (strstr(soname, "_abi") != NULL)
        return "unknown";
    if (image_definition(&library, "ompi_mpi_comm_world") != NULL)
        return "openmpi";
    if (mpi_family_of_library(soname) != NULL || image_definition(&library, "MPIR_Dup_fn") != NULL)
        return "mpich";
    return "unknown";
}

strata_function_t library_function(int function)
{
    return function < C_FUNCTIONS ? functions[function] : NULL;
}

uintptr_t library_open_mpi_world(void)
{
    /* Not the library's own copy: the program may hold the one in use. */
    return (uintptr_t)dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world");
}
