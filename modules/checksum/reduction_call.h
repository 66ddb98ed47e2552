/* From the operator and datatype of an MPI call to their arithmetic. */
#ifndef CHECKSUM_REDUCTION_CALL_H
#define CHECKSUM_REDUCTION_CALL_H

#include "reduction.h"

#include <strata/datatype.h>
#include <strata/operations.h>

typedef struct reduction_call {
    reduction_t arithmetic; /* its method is NULL if there is none */
    const char *op_name;
    const strata_basic_t *basic;
    size_t elements; /* without an arithmetic, 1 unless the vector is empty */
    uint64_t kind;   /* equal for calls that compute the same, on any rank */
} reduction_call_t;

/* The most bytes that one operand may take. */
extern size_t reduction_limit;

/* Takes any operator, and a NULL type for an empty vector. Returns how many elements, from the
 * first, can be checked; that is fewer if they will be folded, since partial results are wider. */
size_t reduction_call_read(MPI_Op op, const strata_type_t *type, MPI_Count count, bool folds,
                           reduction_call_t *call);

/* Copies the first elements of a buffer. */
void reduction_call_pack(const reduction_call_t *call, const strata_type_t *type,
                         const void *buffer, size_t elements, void *packed);

/* The hook that checks MPI_Reduce_local. */
int reduction_check_local(strata_call_t *call, const strata_link_t *next);

#endif
