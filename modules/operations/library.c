/* Finds the functions behind library.h. */
#include "library.h"

#include <strata/chain.h>

library_t library;

strata_status_t library_open(strata_instance_t *self)
{
#define FIND(name)                                                                                 \
    library.name = (__typeof__(library.name))strata_function_quiet(self, "MPI_" #name);            \
    if (library.name == NULL)                                                                      \
        return strata_fail(self, NULL, "the MPI library lacks MPI_" #name ", which MPI 3.0 has");
    LIBRARY_QUERIES(FIND)
#undef FIND
    return strata_handles_subscribe(self, &library.handles);
}
