/* Finds the functions behind library.h. */
#include "library.h"

library_t library;

strata_status_t library_open(strata_instance_t *self)
{
    LIBRARY_QUERIES(QUERY_FIND)
    return strata_handles_subscribe(self, &library.handles);
}
