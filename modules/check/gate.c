/* The hook that every call passes first, and which local checks it gets. */
#include "flight.h"
#include "window.h"

#include <stdlib.h>

local_queries_t quiet;

static plan_t *plans; /* by function id */
static size_t plan_count;
static bool out_of_memory;

/* An error handler may leave a call by a jump or an exception, so depth is judged by the stack. */
static STRATA_THREAD_LOCAL uintptr_t outermost;
static STRATA_THREAD_LOCAL bool nested;

bool call_is_nested(void)
{
    return nested;
}

bool thread_is_in_call(void)
{
    return outermost != 0;
}

static bool name_is(const char *name, const char *wanted, size_t length)
{
    if (wanted[length - 1] == '*')
        return strncmp(name, wanted, length - 1) == 0;
    return strncmp(name, wanted, length) == 0 &&
           (name[length] == '\0' || strcmp(name + length, "_c") == 0);
}

bool function_is_among(const strata_signature_t *function, const char *names)
{
    if (strncmp(function->name, "MPI_", strlen("MPI_")) != 0)
        return false;
    for (size_t length; (length = strcspn(names, " ")) > 0; names += strspn(names, " ")) {
        if (name_is(function->name + strlen("MPI_"), names, length))
            return true;
        names += length;
    }
    return false;
}

static bool inspect(strata_call_t *call, const plan_t *plan)
{
    if (!arguments_check(call, plan))
        return false;
    if (plan->requests)
        requests_check(call);
    return !plan->transfers || transfer_check(call);
}

static STRATA_COLD int proceed_with_handles(strata_call_t *call, const strata_link_t *next,
                                            const plan_t *plan, bool sound)
{
    strata_argument_t freed = 0;
    place_t place = call_is_programs(call) ? place_of_call(call) : (place_t){0};
    sound = sound && plan->frees && handle_check_free(call, &freed);
    int error = strata_call_proceed(call, next);
    if (call->function->kind == STRATA_KIND_TYPE_FREE)
        regions_forget_types();
    if (error == MPI_SUCCESS && sound)
        handles_note_freed(call->function->parameters[0], freed, place);
    else if (error == MPI_SUCCESS)
        handles_note_made(call, plan, place);
    return error;
}

static int gate(strata_call_t *call, const strata_link_t *next)
{
    const plan_t *plan = &plans[call->function->id];
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    bool within = frame < outermost, was_nested = nested;
    nested = within;
    if (!within) {
        outermost = frame;
        threads_enter(call, plan);
    }

    bool sound = lifecycle_admits(call, plan) && inspect(call, plan);
    int error = plan->made != 0 || plan->frees ? proceed_with_handles(call, next, plan, sound)
                                               : strata_call_proceed(call, next);
    if (!within) {
        threads_leave();
        outermost = 0;
    }
    nested = within && was_nested;
    return error;
}

static plan_t *plan_for(int32_t id)
{
    size_t count = 2 * (size_t)id + 1;
    if ((size_t)id >= plan_count) {
        plan_t *larger = realloc(plans, count * sizeof(*plans));
        if (larger == NULL) {
            out_of_memory = true;
            return NULL;
        }
        plans = larger;
        plan_count = count;
    }
    return memset(&plans[id], 0, sizeof(*plans));
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    /* The tool interface has a life and a thread level of its own. */
    if (function->id < 0 || function->kind == STRATA_KIND_PCONTROL ||
        function_is_among(function, "T_* Aint_*") || strstr(function->name, "_f2c") != NULL ||
        strstr(function->name, "_c2f") != NULL || strstr(function->name, "_toint") != NULL ||
        strstr(function->name, "_fromint") != NULL)
        return NULL;
    plan_t *plan = plan_for(function->id);
    if (plan == NULL)
        return NULL;
    strata_kind_t kind = function->kind;
    plan->transfers = kind >= STRATA_KIND_SEND && kind <= STRATA_KIND_FILE_WRITE &&
                      kind != STRATA_KIND_BARRIER && kind != STRATA_KIND_WINDOW_SYNC;
    plan->requests = kind >= STRATA_KIND_START && kind <= STRATA_KIND_PARTITION;
    lifecycle_plan(function, plan);
    threads_plan(function, plan);
    handles_plan(function, plan);
    arguments_plan(function, plan);
    return gate;
}

static strata_status_t observe(strata_instance_t *self,
                               strata_call_hook_t (*hooks)(const strata_signature_t *))
{
    const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hooks};
    return check.operations->observe(self, &observer, NULL);
}

#define FIND(name)                                                                                 \
    quiet.name = (__typeof__(quiet.name))strata_function_quiet(self, "MPI_" #name);                \
    if (quiet.name == NULL)                                                                        \
        return strata_fail(self, NULL, "the MPI library lacks MPI_" #name);

static strata_status_t find_queries(strata_instance_t *self)
{
    LOCAL_QUERIES(FIND)
    return STRATA_OK;
}

strata_status_t local_open(strata_instance_t *self, uint64_t watched_bytes)
{
    strata_call_hook_t (*const parts[])(const strata_signature_t *) = {
        hook_for,        handles_hook_for, lifecycle_hook_for, attachment_hook_for,
        window_hook_for, epoch_hook_for};
    strata_caller_enable();
    threads_open();
    handles_open();
    exposure_open();
    strata_status_t status = find_queries(self);
    for (size_t i = 0; status == STRATA_OK && i < sizeof(parts) / sizeof(*parts); i++)
        status = observe(self, parts[i]);
    if (status == STRATA_OK)
        status = threads_observe(self);
    if (status == STRATA_OK)
        status = requests_open(self);
    /* STRATA_EVENT_STARTED comes from the bottom up, and must reach a flight first. */
    if (status == STRATA_OK)
        status = accesses_open(self);
    if (status == STRATA_OK)
        status = flights_open(self, watched_bytes);
    return status == STRATA_OK && out_of_memory ? STRATA_ERR_NO_MEMORY : status;
}
