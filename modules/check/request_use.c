/* Checks the calls that take requests. */
#include "local.h"

#include <inttypes.h>
#include <stdio.h>

static bool misuse(const strata_call_t *call, const char *rule, place_t creation, int index,
                   const char *problem)
{
    char which[32] = "the request";
    if (HAS(call->function, REQUEST_COUNT))
        snprintf(which, sizeof(which), "request %d", index);
    fault_report(&(fault_t){.kind = "invalid-argument",
                            .severity = STRATA_ERROR,
                            .key = rule,
                            .place = place_of_call(call),
                            .other = creation},
                 "%s: %s %s", call->function->name, which, problem);
    return false;
}

/* The provider has no operation for it, or has given that to another call or another index. */
static STRATA_COLD void check_stranger(const strata_call_t *call, MPI_Request request, int index)
{
    if (call_is_nested() || request_is_shared(request))
        return;
    const strata_operation_t *taken = check.operations->find(request);
    place_t creation;
    if (taken != NULL) {
        if (taken->active && !(call->function->traits & STRATA_TRAIT_KEEPS))
            misuse(call, "request-shared", place_of_operation(taken), index,
                   "is named twice, by this call or by another thread's");
    } else if (request_has_ended(request, &creation)) {
        if (!program_calls_pmpi())
            misuse(call, "request-stale", creation, index,
                   "is a copy of one that has been completed or freed");
    } else if (handle_is_wild(STRATA_PARAMETER_REQUEST, (intptr_t)request)) {
        misuse(call, "wild-handle", (place_t){0}, index,
               "is no request handle; set unused ones to MPI_REQUEST_NULL");
    }
}

static void check_partitions(const strata_call_t *call, const strata_operation_t *operation)
{
    const strata_description_t *description = &operation->description;
    bool sends = operation->function->kind == STRATA_KIND_SEND;
    bool asks = call->function->traits & STRATA_TRAIT_POLLS;
    int partitions = sends ? description->send.blocks : description->receive.blocks;
    place_t creation = place_of_operation(operation);
    if (!HAS(operation->function, PARTITIONS) || sends == asks)
        misuse(call, "request-kind", creation, 0,
               asks ? "is not from MPI_Precv_init" : "is not from MPI_Psend_init");
    else if (!asks && !operation->active)
        misuse(call, "request-inactive", creation, 0, "has not been started");
    else if (partitions > 0 &&
             (asks ? call->arguments[1] < 0 || call->arguments[1] >= partitions
                   : (call->function->parameters[1] != 'I' || call->arguments[0] != 0) &&
                         strata_ready_count(call, partitions) == 0))
        misuse(call, "partition", creation, 0, "has no such partition");
}

static void check_use(const strata_call_t *call, const strata_operation_t *operation, int index)
{
    const strata_signature_t *creator = operation->function;
    strata_kind_t kind = call->function->kind;
    place_t creation = place_of_operation(operation);
    if (kind == STRATA_KIND_PARTITION)
        check_partitions(call, operation);
    else if (kind == STRATA_KIND_START && creator->mode != STRATA_MODE_PERSISTENT)
        misuse(call, "request-kind", creation, index, "is not persistent");
    else if (kind == STRATA_KIND_START && operation->active)
        misuse(call, "request-active", creation, index, "is active already");
    if ((kind != STRATA_KIND_CANCEL && kind != STRATA_KIND_REQUEST_FREE) || !operation->active ||
        request_is_shared(operation->request) || !function_is_among(call->function, "*"))
        return;
    if ((creator->traits & STRATA_TRAIT_COLLECTIVE) || HAS(creator, PARTITIONS))
        misuse(call, "request-kind", creation, index,
               "is of a collective or partitioned operation, which only a Wait or a Test may end");
    else if (kind == STRATA_KIND_REQUEST_FREE && !operation->cancelling &&
             operation->description.receive.bytes > 0)
        fault_report(&(fault_t){.kind = "leak",
                                .key = "freed-receive",
                                .place = creation,
                                .other = place_of_call(call)},
                     "the request of %s is freed while it is active, so nothing tells when the "
                     "data has arrived",
                     creator->name);
}

void requests_check(const strata_call_t *call)
{
    const strata_signature_t *function = call->function;
    bool by_value = function->parameters[function->places[STRATA_ROLE_REQUEST] - 1] == 'r';
    MPI_Request only = STRATA_ARGUMENT_AS(MPI_Request, ROLE(call, REQUEST));
    const MPI_Request *requests =
        by_value ? &only : STRATA_ARGUMENT_AS(const MPI_Request *, ROLE(call, REQUEST));
    int64_t count = HAS(function, REQUEST_COUNT) ? ROLE(call, REQUEST_COUNT) : 1;
    requests_note_call();
    if (count < 0)
        refuse(call, "count", "the count is %" PRId64, count);
    else if (count > 0 && requests == NULL)
        refuse(call, "null-pointer", "the array of requests is NULL");
    else if (count > 0 && HAS(function, INDEX) && ROLE(call, INDEX) == 0)
        refuse(call, "null-pointer", "the array of indices is NULL");
    else if (count > 0 && HAS(function, STATUS) && ROLE(call, STATUS) == 0 &&
             MPI_STATUS_IGNORE != NULL)
        refuse(call, "null-pointer", "the status is NULL, not MPI_STATUS_IGNORE");

    bool waits = function->kind == STRATA_KIND_WAIT;
    for (int i = 0; i < call->operation_count && requests != NULL; i++) {
        if (call->operations[i] != NULL) {
            if (!waits)
                check_use(call, call->operations[i], i);
        } else if (requests[i] != MPI_REQUEST_NULL) {
            check_stranger(call, requests[i], i);
        } else if (!waits && !(function->traits & STRATA_TRAIT_POLLS)) {
            misuse(call, "null-handle", (place_t){0}, i, "is MPI_REQUEST_NULL");
        }
    }
}
