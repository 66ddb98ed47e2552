/* Checks MPI_Reduce_local, which needs no other rank. */
#include "checksum.h"
#include "collective_pool.h"
#include "collective_report.h"

enum {
    INPUT,
    RESULT,
    COUNT,
    TYPE,
    OP
}; /* its arguments */

static bool is_buffer(const void *address)
{
    return address != NULL && address != MPI_IN_PLACE;
}

int reduction_check_local(strata_call_t *call, const strata_link_t *next)
{
    const strata_argument_t *arguments = call->arguments;
    const void *input = STRATA_ARGUMENT_AS(const void *, arguments[INPUT]);
    const void *result = STRATA_ARGUMENT_AS(const void *, arguments[RESULT]);
    const strata_type_t *type =
        checksum.datatypes->find(STRATA_ARGUMENT_AS(MPI_Datatype, arguments[TYPE]));
    if (!is_buffer(input) || !is_buffer(result) || input == result ||
        (type != NULL && (!type->predefined || type->disputed)))
        type = NULL;

    reduction_call_t reduction;
    size_t count = reduction_call_read(STRATA_ARGUMENT_AS(MPI_Op, arguments[OP]), type,
                                       arguments[COUNT], false, &reduction);
    size_t bytes = count * reduction.arithmetic.element_size;
    char *copies = count > 0 ? pool_take(3 * bytes) : NULL;
    if (copies == NULL) {
        tally_add(&checksum.collectives, arguments[COUNT] == 0);
        return strata_call_proceed(call, next);
    }

    const strata_site_t *site = checksum.callsites->current();
    reduction_call_pack(&reduction, type, input, count, copies);
    reduction_call_pack(&reduction, type, result, count, copies + bytes);
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS) {
        const operand_t operands[] = {{copies, false}, {copies + bytes, false}};
        wrong_element_t wrong;
        reduction_call_pack(&reduction, type, result, count, copies + 2 * bytes);
        if (!reduction_accepts(&reduction.arithmetic, operands, 2, copies + 2 * bytes, count,
                               &wrong))
            report_element(
                &(plan_t){.function = call->function, .site = site, .reduction = reduction},
                (check_key_t){0}, &wrong);
    }
    tally_add(&checksum.collectives, error == MPI_SUCCESS && count == reduction.elements);
    pool_give(copies);
    return error;
}
