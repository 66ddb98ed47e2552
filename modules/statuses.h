/* The statuses of one call, for the modules that carry PnMPI's enlarged ones. */
#ifndef MODULES_STATUSES_H
#define MODULES_STATUSES_H

#include <strata/operations.h>

/* Whether the call takes an array with a status for each request. */
static inline bool statuses_are_several(const strata_signature_t *function)
{
    const uint8_t *places = function->places;
    return places[STRATA_ROLE_REQUEST_COUNT] != 0 &&
           (places[STRATA_ROLE_INDEX_COUNT] != 0 || places[STRATA_ROLE_INDEX] == 0);
}

/* These two are for a call that has a status. The count is the program's, and may be negative. */
static inline int statuses_count(const strata_call_t *call)
{
    return statuses_are_several(call->function)
               ? (int)*strata_call_argument(call, STRATA_ROLE_REQUEST_COUNT)
               : 1;
}

/* NULL if they are ignored. */
static inline MPI_Status *statuses_of(const strata_call_t *call)
{
    MPI_Status *given =
        STRATA_ARGUMENT_AS(MPI_Status *, *strata_call_argument(call, STRATA_ROLE_STATUS));
    /* NOLINTNEXTLINE(misc-redundant-expression): the two may differ */
    return given != MPI_STATUS_IGNORE && given != MPI_STATUSES_IGNORE ? given : NULL;
}

#endif
