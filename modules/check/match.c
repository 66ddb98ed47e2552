/* The checks that need another rank: their lock, and how they start and end. */
#include "match_inbox.h"
#include "match_meeting.h"
#include "match_replay.h"
#include "modules/operations/lock.h"

#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/clock.h>
#include <strata/joint.h>
#include <string.h>
#include <time.h>

enum {
    MOST_FUNCTIONS = 4096,
    SPINNING = 20 * MICROSECOND,
    YIELDING = 20 * MILLISECOND,
    SOON = 1000 * MILLISECOND,
    NAP = 100 * MICROSECOND,
};

match_t match;

static const strata_instance_t *instance;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static atomic_bool running;
static STRATA_THREAD_LOCAL bool inside;
static place_t finalizing;

static const strata_signature_t *functions[MOST_FUNCTIONS];
static uint16_t numbers[MOST_FUNCTIONS]; /* by function id */

bool match_enter(void)
{
    if (!running || inside)
        return false;
    lock_take(&lock);
    return inside = true;
}

bool match_enter_soon(void)
{
    if (!running || inside)
        return false;
    for (int64_t start = match_now(); atomic_flag_test_and_set(&lock); sched_yield())
        if (match_now() - start > SOON)
            return false;
    return inside = true;
}

void match_leave_quietly(void)
{
    inside = false;
    lock_give(&lock);
}

void match_leave(void)
{
    notes_flush();
    match_leave_quietly();
}

void match_serve(void)
{
    notes_poll();
    replay_advance();
}

void match_idle(int64_t waited)
{
    if (waited > SPINNING) {
        lock_give(&lock);
        if (waited > YIELDING)
            nanosleep(&(struct timespec){.tv_nsec = NAP}, NULL);
        else
            sched_yield();
        lock_take(&lock);
    }
    match_serve();
    notes_flush();
}

int64_t match_now(void)
{
    return (int64_t)strata_now_ns();
}

uint32_t match_thread(void)
{
    static _Atomic uint32_t threads;
    static STRATA_THREAD_LOCAL uint32_t own;
    if (strata_unlikely(own == 0))
        own = ++threads;
    return own;
}

uint16_t match_number(const strata_signature_t *function)
{
    return numbers[(uint32_t)function->id % MOST_FUNCTIONS];
}

const strata_signature_t *match_function(uint16_t number)
{
    static const strata_signature_t unknown = {.name = "an MPI call", .parameters = ""};
    return number < MOST_FUNCTIONS && functions[number] != NULL ? functions[number] : &unknown;
}

habit_t *match_habit(uint32_t site)
{
    static habit_t *habits, shared;
    static size_t count;
    if (strata_unlikely(site >= count)) {
        size_t larger = 2 * (size_t)site + 64;
        habit_t *moved = realloc(habits, larger * sizeof(*moved));
        if (moved == NULL)
            return &shared;
        memset(moved + count, 0, (larger - count) * sizeof(*moved));
        habits = moved;
        count = larger;
    }
    return &habits[site];
}

void match_report(const charge_t *charge, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);

    const size_t most = sizeof(charge->details) / sizeof(*charge->details);
    strata_detail_t details[1 + sizeof(charge->details) / sizeof(*charge->details)] = {
        {"rule", charge->rule, 0}};
    size_t count = 0;
    for (; count < most && charge->details[count].name != NULL; count++)
        details[count + 1] = charge->details[count];
    strata_finding_report_joint(&(strata_finding_t){.size = sizeof(strata_finding_t),
                                                    .kind = charge->kind,
                                                    .severity = charge->severity,
                                                    .blame = STRATA_BLAME_APPLICATION,
                                                    .message = text,
                                                    .related = charge->calls,
                                                    .related_count = charge->count,
                                                    .details = details,
                                                    .detail_count = count + 1,
                                                    .key = charge->rule},
                                charge->culprits);
}

static int finish(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    if (!match_enter())
        return MPI_SUCCESS;
    if (finalizing.function != NULL)
        collectives_finalize(finalizing);
    census_t total = notes_settle(replay_count);
    inbox_finish();
    replay_finish(total);
    notes_stop();
    running = false;
    match_leave_quietly();
    fatal_stop();
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF from the last to the first, so `finish` runs
 * after the callbacks in which libraries make their last calls. */
static void start(const strata_comm_t *comm, const strata_comm_t *parent, strata_call_t *call,
                  void *storage)
{
    (void)parent, (void)storage;
    int key = MPI_KEYVAL_INVALID;
    if (call == NULL || call->function->kind != STRATA_KIND_INIT ||
        comm->handle != MPI_COMM_WORLD || !notes_start(instance, comm))
        return;
    match.threads = check.operations->concurrent_after(call);
    match.mpi.Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    match.mpi.Comm_set_attr(MPI_COMM_SELF, key, NULL);
    fatal_start();
    running = true;
}

static int finalize_hook(strata_call_t *call, const strata_link_t *next)
{
    finalizing = place_of_call(call);
    return strata_call_proceed(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    static uint16_t count;
    if ((uint32_t)function->id < MOST_FUNCTIONS && count + 1 < MOST_FUNCTIONS) {
        numbers[function->id] = ++count;
        functions[count] = function;
    }
    if (function->kind == STRATA_KIND_FINALIZE && (function->traits & STRATA_TRAIT_COLLECTIVE))
        return finalize_hook;
    return fatal_hook_for(function);
}

static strata_status_t find_calls(strata_instance_t *self)
{
    __typeof__(match.mpi) library;
    MATCH_CALLS(QUERY_FIND)
    match.mpi = library;
    return STRATA_OK;
}

strata_status_t match_open(strata_instance_t *self)
{
    const strata_observer_t observer = {sizeof(observer), .hook_for = hook_for};
    const strata_comm_observer_t world = {sizeof(world), .created = start};
    instance = self;
    replay_open();
    strata_status_t status = find_calls(self);
    if (status == STRATA_OK)
        status = check.operations->observe(self, &observer, NULL);
    if (status == STRATA_OK)
        status = check.comms->observe(self, &world, NULL);
    if (status == STRATA_OK)
        status = match_messages_open(self);
    return status == STRATA_OK ? match_collectives_open(self) : status;
}
