/* Holds the program to the thread level that the library has granted. */
#include "local.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/hook.h>

enum {
    NO_LEVEL = -1,
};

enum {
    THREADS_BOUND = 0,
    THREADS_FREE,      /* any thread may call it at any level */
    THREADS_TOLERATED, /* not by the standard, but it changes nothing in the library */
    THREADS_COLLECTIVE,
};

/* What a thread is doing in MPI. Other threads read it only to word a finding. */
typedef struct turn {
    _Atomic(const void *) thread;
    _Atomic(const strata_signature_t *) function;
    _Atomic(const strata_site_t *) site;
} turn_t;

static _Atomic int level = NO_LEVEL;
static place_t init_place;
static turn_t serial_turn;
static _Atomic int inside; /* threads that are in a call, at the two highest levels */
static _Atomic bool runtime_made_threads;
static size_t comm_key;
static strata_function_t real_pthread_create;

static STRATA_THREAD_LOCAL struct {
    bool main, counted;
    turn_t *turn;              /* that it holds */
    const strata_comm_t *comm; /* that holds the turn */
} self;

static const char *level_name(int value)
{
    return value == MPI_THREAD_SINGLE     ? "MPI_THREAD_SINGLE"
           : value == MPI_THREAD_FUNNELED ? "MPI_THREAD_FUNNELED"
                                          : "MPI_THREAD_SERIALIZED";
}

static int on_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*start)(void *), void *argument)
{
    if (!thread_is_in_call())
        runtime_made_threads = true;
    return ((__typeof__(pthread_create) *)real_pthread_create)(thread, attributes, start, argument);
}

/* Only the threads of OpenMP and C++ count: numerical libraries start pools that never run. */
void threads_open(void)
{
    strata_hook("pthread_create", STRATA_HOOK_IN(STRATA_OWNER_RUNTIME),
                (strata_function_t)on_pthread_create, &real_pthread_create);
}

strata_status_t threads_observe(strata_instance_t *instance)
{
    const strata_comm_observer_t observer = {.size = sizeof(observer), .storage = sizeof(turn_t)};
    return check.comms->observe(instance, &observer, &comm_key);
}

void threads_plan(const strata_signature_t *function, plan_t *plan)
{
    if (function->kind == STRATA_KIND_INIT || !function_is_among(function, "*") ||
        function_is_among(function, "Initialized Finalized Query_thread Is_thread_main Get_version "
                                    "Get_library_version Session_* Abi_*") ||
        (MPI_VERSION >= 4 && function_is_among(function, "Info_* Error_string Error_class")))
        plan->threads = THREADS_FREE;
    else if (function_is_among(function, "Wtime Wtick Comm_rank Comm_size Get_processor_name Abort "
                                         "Get_address Type_size Get_count Error_*"))
        plan->threads = THREADS_TOLERATED;
    else if ((function->traits & STRATA_TRAIT_COLLECTIVE) && HAS(function, COMM) &&
             !function_is_among(function, "Comm_create_group"))
        plan->threads = THREADS_COLLECTIVE;
}

void threads_start(int granted, place_t init)
{
    self.main = true;
    init_place = init;
    level = granted;
}

void threads_stop(void)
{
    level = NO_LEVEL;
}

bool threads_are_concurrent(void)
{
    int now = atomic_load_explicit(&level, memory_order_relaxed);
    return now == MPI_THREAD_MULTIPLE || now == NO_LEVEL;
}

static fault_t breach(const strata_call_t *call, bool tolerated, const char *key, place_t other)
{
    return (fault_t){.kind = "invalid-argument",
                     .severity = tolerated ? STRATA_WARNING : STRATA_ERROR,
                     .key = key,
                     .place = place_of_call(call),
                     .other = other};
}

static bool take_turn(turn_t *turn, const strata_call_t *call)
{
    const void *nobody = NULL;
    if (!atomic_compare_exchange_strong(&turn->thread, &nobody, (const void *)&self))
        return false;
    atomic_store_explicit(&turn->function, call->function, memory_order_relaxed);
    atomic_store_explicit(&turn->site, check.callsites->current(), memory_order_relaxed);
    self.turn = turn;
    return true;
}

static place_t holder_of(turn_t *turn)
{
    return (place_t){turn->function, turn->site};
}

static void enter_serialized(const strata_call_t *call, const plan_t *plan)
{
    bool tolerated = plan->threads == THREADS_TOLERATED;
    if (tolerated ? serial_turn.thread == NULL : take_turn(&serial_turn, call))
        return;
    fault_t fault = breach(call, tolerated, "thread-level", holder_of(&serial_turn));
    fault_report(&fault,
                 "%s is called while another thread is in MPI, which MPI_THREAD_SERIALIZED "
                 "forbids; ask MPI_Init_thread for MPI_THREAD_MULTIPLE",
                 call->function->name);
}

static void enter_collective(const strata_call_t *call)
{
    const strata_comm_t *comm = check.comms->find(STRATA_ARGUMENT_AS(MPI_Comm, ROLE(call, COMM)));
    if (comm == NULL || (comm->size == 1 && !comm->inter))
        return;
    turn_t *turn = strata_comm_storage(comm, comm_key);
    if (take_turn(turn, call)) {
        check.comms->hold(self.comm = comm);
        return;
    }
    fault_t fault = breach(call, false, "concurrent-collectives", holder_of(turn));
    fault.kind = "collective-mismatch";
    fault_report(&fault,
                 "%s is called while another thread is in a collective call on the same "
                 "communicator, so their order is undefined",
                 call->function->name);
}

static STRATA_COLD void report_stranger(const strata_call_t *call, const plan_t *plan, int granted)
{
    fault_t fault = breach(call, plan->threads == THREADS_TOLERATED, "thread-level", init_place);
    fault_report(&fault,
                 "%s is called by a thread other than the main one, which %s forbids; ask "
                 "MPI_Init_thread for MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE",
                 call->function->name, level_name(granted));
}

void threads_enter(const strata_call_t *call, const plan_t *plan)
{
    int now = atomic_load_explicit(&level, memory_order_relaxed);
    if (now == NO_LEVEL || (self.main && now <= MPI_THREAD_FUNNELED))
        return;
    threads_leave(); /* if an error handler has jumped out of the last call */
    if (plan->threads == THREADS_FREE || !call_is_programs(call))
        return;
    if (now <= MPI_THREAD_FUNNELED) {
        report_stranger(call, plan, now);
        return;
    }
    if (plan->threads != THREADS_TOLERATED) {
        self.counted = true;
        inside++;
    }
    if (now == MPI_THREAD_SERIALIZED)
        enter_serialized(call, plan);
    else if (plan->threads == THREADS_COLLECTIVE)
        enter_collective(call);
}

void threads_leave(void)
{
    if (!self.counted)
        return;
    if (self.turn != NULL)
        atomic_store_explicit(&self.turn->thread, NULL, memory_order_release);
    if (self.comm != NULL)
        check.comms->release(self.comm);
    self.turn = NULL;
    self.comm = NULL;
    self.counted = false;
    inside--;
}

void threads_check_finalize(const strata_call_t *call)
{
    if (level <= MPI_THREAD_FUNNELED)
        return;
    if (!self.main) {
        fault_t fault = breach(call, false, "finalize-thread", init_place);
        fault_report(&fault, "MPI_Finalize is called by a thread that did not initialise MPI");
    }
    if (level == MPI_THREAD_MULTIPLE && inside > (int)self.counted)
        refuse(call, "finalize-busy", "another thread is still in an MPI call");
}

void threads_report_unannounced(void)
{
    if (level == MPI_THREAD_SINGLE && runtime_made_threads)
        fault_report(&(fault_t){.kind = "invalid-argument",
                                .severity = STRATA_WARNING,
                                .key = "single-with-threads",
                                .place = init_place},
                     "%s gave MPI_THREAD_SINGLE, but the program starts threads; ask "
                     "MPI_Init_thread for MPI_THREAD_FUNNELED or more",
                     init_place.function->name);
}
