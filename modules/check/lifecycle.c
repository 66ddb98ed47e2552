/* Follows initialisation and finalisation: which calls are allowed when, and what is left over. */
#include "window.h"

#include <limits.h>
#include <stdatomic.h>

enum {
    WHEN_UP = 0,
    WHEN_ANY,
    WHEN_TOLERATED, /* the standard wants MPI up, but most libraries do not */
};

static _Atomic bool world_is_up, world_was_up;
static _Atomic int sessions;
static _Atomic int tag_limit = INT_MAX;
static place_t init_place, finalize_place;

void lifecycle_plan(const strata_signature_t *function, plan_t *plan)
{
    static const char always[] = "Initialized Finalized Get_version Get_library_version Abi_*";
    static const char since_4[] = "Info_* Session_* Errhandler_free Error_string Error_class "
                                  "Add_error_* Remove_error_*";
    if (function->kind == STRATA_KIND_INIT || function_is_among(function, always) ||
        !function_is_among(function, "*") ||
        (MPI_VERSION >= 4 && function_is_among(function, since_4)))
        plan->when = WHEN_ANY;
    else if (function_is_among(function, "Wtime Wtick Get_address Abort Error_string Error_class"))
        plan->when = WHEN_TOLERATED;
}

static STRATA_COLD bool admits_without_world(const strata_call_t *call, const plan_t *plan)
{
    if (sessions > 0) {
        MPI_Comm comm = HAS(call->function, COMM) ? STRATA_ARGUMENT_AS(MPI_Comm, ROLE(call, COMM))
                                                  : MPI_COMM_NULL;
        if ((comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF) || plan->when != WHEN_UP)
            return true;
    }
    /* The program may have called PMPI_Init. */
    int initialized = 0, finalized = 0;
    quiet.Initialized(&initialized);
    quiet.Finalized(&finalized);
    if (initialized && !finalized)
        return true;
    if (call_is_programs(call))
        fault_report(&(fault_t){.kind = "invalid-argument",
                                .severity = plan->when == WHEN_UP ? STRATA_ERROR : STRATA_WARNING,
                                .key = finalized ? "after-finalize" : "before-init",
                                .place = place_of_call(call),
                                .other = finalize_place},
                     "%s is called %s", call->function->name,
                     finalized ? "after MPI_Finalize" : "before MPI_Init");
    return false;
}

bool lifecycle_admits(const strata_call_t *call, const plan_t *plan)
{
    return strata_likely(atomic_load_explicit(&world_is_up, memory_order_relaxed)) ||
           plan->when == WHEN_ANY || admits_without_world(call, plan);
}

strata_location_t lifecycle_init_location(void)
{
    const strata_site_t *site = world_was_up ? init_place.site : NULL;
    return site != NULL ? site->location : (strata_location_t){0};
}

int lifecycle_tag_limit(void)
{
    return atomic_load_explicit(&tag_limit, memory_order_relaxed);
}

/* Libraries may abort over these two, so they cannot wait until MPI_Finalize returns. */
static void report_dangerous_leaks(void)
{
    requests_report_leaks();
    handles_report_leaks("w");
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the first one last. Libraries
 * clean up in their callbacks, and ours comes after them. */
static int on_self_deleted(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)value, (void)context;
    if (sessions == 0)
        report_dangerous_leaks();
    windows_settle();
    return MPI_SUCCESS;
}

static int copy_nothing(MPI_Comm comm, int key, void *context, void *value, void *copy, int *copied)
{
    (void)comm, (void)key, (void)context, (void)value, (void)copy;
    *copied = 0;
    return MPI_SUCCESS;
}

static void begin_world(const strata_call_t *call, place_t place)
{
    int *limit = NULL, found = 0, key = MPI_KEYVAL_INVALID, level = MPI_THREAD_SINGLE;
    if (quiet.Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found) == MPI_SUCCESS && found)
        tag_limit = *limit;
    if (quiet.Comm_create_keyval(copy_nothing, on_self_deleted, &key, NULL) == MPI_SUCCESS) {
        quiet.Comm_set_attr(MPI_COMM_SELF, key, NULL);
        quiet.Comm_free_keyval(&key);
    }
    if (function_is_among(call->function, "Init_thread") && call->arguments[3] != 0)
        level = *ARGUMENT(call, 3, const int *);
    else
        quiet.Query_thread(&level);
    init_place = place;
    world_is_up = world_was_up = true;
    if (sessions == 0)
        threads_start(level, place);
}

static int on_init(strata_call_t *call, const strata_link_t *next)
{
    place_t place = place_of_call(call);
    bool again = world_was_up;
    if (again)
        fault_report(&(fault_t){.kind = "invalid-argument",
                                .severity = STRATA_ERROR,
                                .key = "init-twice",
                                .place = place,
                                .other = init_place},
                     "%s: MPI can be initialised only once", call->function->name);
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS && !again)
        begin_world(call, place);
    return error;
}

static void report_leaks_if_last(void)
{
    if (world_is_up || sessions > 0)
        return;
    report_dangerous_leaks();
    handles_report_leaks("ctgof");
}

static int on_finalize(strata_call_t *call, const strata_link_t *next)
{
    if (!world_is_up)
        return strata_call_proceed(call, next);
    place_t place = place_of_call(call);
    threads_check_finalize(call);
    threads_report_unannounced();
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS) {
        finalize_place = place;
        world_is_up = false;
        threads_stop();
        report_leaks_if_last();
    }
    return error;
}

/* Each session has a thread level of its own, and nothing says which one a call belongs to. */
static int on_session_init(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS) {
        sessions++;
        threads_stop();
    }
    return error;
}

static int on_session_finalize(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS && sessions > 0) {
        sessions--;
        report_leaks_if_last();
    }
    return error;
}

strata_call_hook_t lifecycle_hook_for(const strata_signature_t *function)
{
    bool world = function->traits & STRATA_TRAIT_COLLECTIVE;
    if (function->kind == STRATA_KIND_INIT)
        return world ? on_init : on_session_init;
    if (function->kind == STRATA_KIND_FINALIZE)
        return world ? on_finalize : on_session_finalize;
    return NULL;
}
