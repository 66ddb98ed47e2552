/* Checks each argument of a call by its type, and by the function's rule if it has one. */
#include "rules.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

/* What earlier arguments have said. */
typedef struct context {
    const strata_comm_t *comm;
    int64_t length;
} context_t;

static bool is_optional(const strata_signature_t *function, char letter)
{
    if (letter == STRATA_PARAMETER_INFO)
        return !function_is_among(function, "Info_*");
    return letter == STRATA_PARAMETER_FILE && strstr(function->name, "_errhandler") != NULL;
}

static bool has_role_at(const strata_signature_t *function, size_t index, strata_role_t role)
{
    return function->places[role] == index + 1;
}

/* Arrays may be NULL if they are empty, so a pointer after a number needs a rule or a role. */
static bool must_point(const strata_signature_t *function, size_t index)
{
    const char *letters = function->parameters;
    if (has_role_at(function, index, STRATA_ROLE_FLAG) ||
        has_role_at(function, index, STRATA_ROLE_INDEX_COUNT))
        return true;
    if (has_role_at(function, index, STRATA_ROLE_INDEX))
        return !HAS(function, INDEX_COUNT);
    if (letters[index] == 'X' || letters[index] == 'S' || HAS(function, REQUEST_COUNT) ||
        function_is_among(function, "Type_get_contents"))
        return false;
    bool is_handle = strchr("IAN", letters[index]) == NULL;
    bool has_arrays = strpbrk(letters, "in") != NULL || HAS(function, SEND_BUFFER);
    return !has_arrays ||
           (is_handle && (letters[index + 1] == '\0' || strchr("CM", letters[index]) != NULL));
}

void arguments_plan(const strata_signature_t *function, plan_t *plan)
{
    /* Nothing is known of what an extension allows. */
    if (function->kind == STRATA_KIND_OTHER && !function_is_among(function, "*"))
        return;
    plan->rule = rule_for(function);
    const char *letters = function->parameters;
    const char *demands = plan->rule != NULL ? plan->rule->demands : "";
    for (size_t i = 0; letters[i] != '\0'; i++) {
        char letter = letters[i], demand = (char)(i < strlen(demands) ? demands[i] : '.');
        if (demand == '-' || demand == 'm' || isupper(demand))
            continue;
        if (demand == '!' || (isupper(letter) && must_point(function, i)))
            plan->pointers |= 1U << i;
        /* The datatypes and the operator of a transfer may be ignored on this rank. */
        if (strchr(plan->transfers ? "cwfh" : "ctgowfhez", letter) != NULL)
            plan->handles |= 1U << i;
        if (is_optional(function, letter))
            plan->nullable |= 1U << i;
    }
}

int64_t argument_item(const strata_call_t *call, int argument, int64_t index)
{
    if (call->function->parameters[argument] == 'I')
        return ARGUMENT(call, argument, const int *)[index];
    return ARGUMENT(call, argument, const int64_t *)[index];
}

bool rank_check(const strata_call_t *call, const char *what, int64_t rank, int size)
{
    return (rank >= 0 && rank < size) ||
           refuse(call, "rank", "the %s is %" PRId64 ", but the ranks are 0 to %d", what, rank,
                  size - 1);
}

bool tag_check(const strata_call_t *call, int tag)
{
    return (tag >= 0 && tag <= lifecycle_tag_limit()) ||
           refuse(call, "tag", "the tag is %d, but tags are 0 to %d", tag, lifecycle_tag_limit());
}

static STRATA_COLD void explain_type(const strata_call_t *call, MPI_Datatype handle, bool empty,
                                     const char *what)
{
    /* One library ignores the datatype of an empty buffer, and the other does not. */
    if (check.datatypes->state(handle) == STRATA_TYPE_UNCOMMITTED)
        (empty ? caution : refuse)(call, "uncommitted", "the %s is not committed", what);
    else if (empty && handle == MPI_DATATYPE_NULL)
        caution(call, "null-handle", "the %s is MPI_DATATYPE_NULL, though for no elements", what);
    else
        handle_check(call, STRATA_PARAMETER_TYPE, (intptr_t)handle, what);
}

const strata_type_t *type_check(const strata_call_t *call, MPI_Datatype handle, bool empty,
                                const char *what)
{
    const strata_type_t *type = check.datatypes->find(handle);
    if (strata_unlikely(type == NULL))
        explain_type(call, handle, empty, what);
    return type;
}

static bool meets_comm(const strata_call_t *call, const strata_comm_t *comm, char demand)
{
    int topology = demand == 'c' ? MPI_CART : demand == 'g' ? MPI_GRAPH : MPI_DIST_GRAPH;
    if (demand == 'i' || demand == 'e')
        return comm->inter == (demand == 'e') ||
               refuse(call, "communicator", "it needs an %s",
                      comm->inter ? "intracommunicator" : "intercommunicator");
    return comm->topology == topology ||
           refuse(call, "topology", "the communicator has no %s topology",
                  demand == 'c'   ? "Cartesian"
                  : demand == 'g' ? "graph"
                                  : "distributed graph");
}

static bool meets_array(const strata_call_t *call, int index, char demand, const context_t *context)
{
    if (context->length > 0 && call->arguments[index] == 0)
        return refuse(call, "null-pointer", "argument %d is NULL", index + 1);
    for (int64_t i = 0; demand != 'A' && i < context->length; i++) {
        if (demand == 'T') {
            char what[48];
            MPI_Datatype handle = ARGUMENT(call, index, const MPI_Datatype *)[i];
            if (check.datatypes->state(handle) >= STRATA_TYPE_UNCOMMITTED)
                continue;
            snprintf(what, sizeof(what), "datatype of block %" PRId64, i);
            if (!handle_check(call, STRATA_PARAMETER_TYPE, (intptr_t)handle, what))
                return false;
            continue;
        }
        int64_t item = argument_item(call, index, i);
        if (demand == 'R' && context->comm != NULL &&
            !rank_check(call, "neighbour", item, context->comm->size))
            return false;
        if (item < (demand == 'P'))
            return refuse(call, "count", "item %" PRId64 " of argument %d is %" PRId64 ", but %s",
                          i, index + 1, item,
                          demand == 'P' ? "must be positive" : "must not be negative");
    }
    return true;
}

static bool meets(const strata_call_t *call, int index, char demand, context_t *context)
{
    strata_argument_t value = call->arguments[index];
    switch (demand) {
    case 'l':
    case 'n':
    case 'p':
        context->length = demand == 'l' ? value : context->length;
        return value >= (demand == 'p') ||
               refuse(call, "count", "argument %d is %" PRId64 ", but must %s", index + 1, value,
                      demand == 'p' ? "be positive" : "not be negative");
    case 't':
        return tag_check(call, (int)value);
    case 'k':
        return value != MPI_KEYVAL_INVALID ||
               refuse(call, "null-handle", "the key is MPI_KEYVAL_INVALID");
    case 'r':
        return context->comm == NULL || rank_check(call, "rank", value, context->comm->size);
    case 'm':
        return type_check(call, STRATA_ARGUMENT_AS(MPI_Datatype, value), false, "datatype") != NULL;
    case 'h':
        return handle_check(call, STRATA_PARAMETER_TYPE,
                            (intptr_t)*ARGUMENT(call, index, const MPI_Datatype *), NULL);
    case '.':
    case '-':
    case '!':
        return true;
    default:
        if (isupper(demand))
            return meets_array(call, index, demand, context);
        return context->comm == NULL || meets_comm(call, context->comm, demand);
    }
}

static bool follows_rule(const strata_call_t *call, const rule_t *rule)
{
    context_t context = {NULL, 0};
    if (HAS(call->function, COMM))
        context.comm = check.comms->find(STRATA_ARGUMENT_AS(MPI_Comm, ROLE(call, COMM)));
    for (int i = 0; rule->demands[i] != '\0'; i++)
        if (!meets(call, i, rule->demands[i], &context))
            return false;
    return rule->further == NULL || rule->further(call);
}

bool arguments_check(const strata_call_t *call, const plan_t *plan)
{
    const char *letters = call->function->parameters;
    for (uint32_t left = plan->handles; left != 0; left &= left - 1) {
        int i = __builtin_ctz(left);
        if (!((plan->nullable >> i & 1) && handle_is_null(letters[i], call->arguments[i])) &&
            !handle_check(call, letters[i], call->arguments[i], NULL))
            return false;
    }
    for (uint32_t left = plan->pointers; left != 0; left &= left - 1) {
        int i = __builtin_ctz(left);
        if (call->arguments[i] == 0)
            return refuse(call, "null-pointer", "argument %d is NULL", i + 1);
        if (ARGUMENT(call, i, MPI_Status *) != MPI_STATUS_IGNORE &&
            memory_state((uintptr_t)call->arguments[i]) == MEMORY_UNMAPPED)
            return refuse(call, "wild-pointer",
                          "argument %d is %#" PRIx64 ", where there is no memory", i + 1,
                          call->arguments[i]);
    }
    return plan->rule == NULL || follows_rule(call, plan->rule);
}
