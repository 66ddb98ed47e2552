/* Ties the checks of collectives to the events and calls of `operations`. */
#include "collective.h"

#include "checksum.h"
#include "collective_check.h"

#include <strata/chain.h>
#include <string.h>
#include <sys/param.h>

enum {
    LARGEST_OPERAND = 1 << 30
}; /* a parcel's size is an int */

typedef struct collective {
    plan_t *plan;
    check_t *check; /* while it is active */
} collective_t;

static __typeof__(PMPI_Comm_create_keyval) *create_keyval;
static __typeof__(PMPI_Comm_set_attr) *set_attribute;

static plan_t *plan_for(const strata_operation_t *operation)
{
    group_t *group = group_prepare(operation->description.communicator);
    if (group == NULL)
        return NULL;
    plan_t *plan = plan_new(operation->function, &operation->description, group);
    if (checks_enrol(group, plan))
        return plan;
    plan_release(plan);
    return NULL;
}

static void complete(collective_t *collective, const strata_operation_t *operation)
{
    const plan_t *plan = collective->plan;
    bool succeeded = operation->outcome == STRATA_OUTCOME_DONE;
    if (plan != NULL && operation->outcome == STRATA_OUTCOME_FAILED)
        checks_note_failure(plan);
    if (collective->check == NULL) {
        tally_add(&checksum.collectives, false);
        return;
    }
    check_complete(collective->check, succeeded);
    collective->check = NULL;
    if (plan != NULL && succeeded && operation->function->mode == STRATA_MODE_BLOCKING)
        checks_settle(plan->group, plan->synchronizes);
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    (void)call;
    collective_t *collective = storage;
    switch (event) {
    case STRATA_EVENT_CREATED:
        collective->plan = plan_for(operation);
        break;
    case STRATA_EVENT_STARTING:
        collective->check = collective->plan != NULL ? check_start(collective->plan) : NULL;
        break;
    case STRATA_EVENT_STARTED:
        if (collective->check != NULL)
            check_started(collective->check);
        break;
    case STRATA_EVENT_COMPLETED:
        complete(collective, operation);
        break;
    default:
        plan_release(collective->plan);
        break;
    }
}

static unsigned events_for(const strata_signature_t *function)
{
    if (function->kind < STRATA_KIND_BCAST || function->kind > STRATA_KIND_EXSCAN)
        return 0;
    return STRATA_EVENT_CREATED | STRATA_EVENT_STARTING | STRATA_EVENT_STARTED |
           STRATA_EVENT_COMPLETED | STRATA_EVENT_RELEASED;
}

static int after_barrier(strata_call_t *call, const strata_link_t *next)
{
    const strata_comm_t *comm = checksum.operations->describe(call)->communicator;
    group_t *group = group_prepare(comm);
    int error = strata_call_proceed(call, next);
    if (group != NULL && error == MPI_SUCCESS)
        checks_settle(group, !comm->inter);
    return error;
}

static int before_abort(strata_call_t *call, const strata_link_t *next)
{
    checks_hurry();
    return strata_call_proceed(call, next);
}

static int at_finalize(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    checks_finish();
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the first attribute of MPI_COMM_SELF last, after the callbacks in which
 * libraries make their last collective calls. */
static int after_init(strata_call_t *call, const strata_link_t *next)
{
    int key = MPI_KEYVAL_INVALID, error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS &&
        create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL) == MPI_SUCCESS)
        set_attribute(MPI_COMM_SELF, key, NULL);
    return error;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    switch (function->kind) {
    case STRATA_KIND_INIT:
        return function->traits & STRATA_TRAIT_COLLECTIVE ? after_init : NULL;
    case STRATA_KIND_ABORT:
        return before_abort;
    case STRATA_KIND_BARRIER:
        return function->mode == STRATA_MODE_BLOCKING ? after_barrier : NULL;
    default:
        return strstr(function->name, "MPI_Reduce_local") != NULL ? reduction_check_local : NULL;
    }
}

strata_status_t collectives_open(strata_instance_t *self, uint64_t operand_limit)
{
    const strata_observer_t observer = {sizeof(observer), .hook_for = hook_for,
                                        .events_for = events_for, .notify = notify,
                                        .storage = sizeof(collective_t)};
    reduction_limit = MIN(operand_limit, LARGEST_OPERAND);
    create_keyval =
        (__typeof__(create_keyval))strata_function_quiet(self, "MPI_Comm_create_keyval");
    set_attribute = (__typeof__(set_attribute))strata_function_quiet(self, "MPI_Comm_set_attr");
    checks_open(self);
    strata_status_t status = groups_open(self);
    return status == STRATA_OK ? checksum.operations->observe(self, &observer, NULL) : status;
}
