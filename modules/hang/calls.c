/* Notes which call each thread is in, and counts those that complete.
 *
 * A reply waits for all that runs between a receive's return and the next send's entry into the
 * library. So a send is looked up after the call, and a receive before it. */
#include "calls.h"
#include "watchdog.h"

#include <strata/chain.h>
#include <string.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define ARGUMENT(call, role) ((call)->arguments[(call)->function->places[STRATA_ROLE_##role] - 1])

/* A call from a callback; or the outer call was left by an exception or a longjmp. So afterwards
 * the thread does not count as in that one, unless it is MPI_Finalize, whose callbacks often call
 * MPI. */
static STRATA_COLD int run_nested(strata_call_hook_t hook, strata_call_t *call,
                                  const strata_link_t *next)
{
    thread_t *thread = thread_self();
    aim_t outer = thread->call;
    MPI_Comm comm = thread->comm;
    thread_set_inside(thread, false);
    thread_bump(&thread->changes);
    int error = hook(call, next);
    thread->call = outer;
    thread->comm = comm;
    thread_set_inside(thread, outer.function->kind == STRATA_KIND_FINALIZE);
    return error;
}

static ALWAYS_INLINE int run_inside(thread_t *thread, strata_call_t *call,
                                    const strata_link_t *next, bool completes)
{
    thread_set_inside(thread, true);
    int error = strata_call_proceed(call, next);
    thread_set_inside(thread, false);
    thread_bump(completes ? &thread->moves : &thread->changes);
    return error;
}

static int hook_send(strata_call_t *call, const strata_link_t *next)
{
    thread_t *thread = thread_self();
    if (strata_unlikely(thread->inside))
        return run_nested(hook_send, call, next);
    if (strata_unlikely(thread->send_site == NULL ||
                        thread->send_site->address != strata_caller.address))
        thread->send_site = hang.callsites->current();
    aim_t *aim = &thread->call;
    aim->function = call->function;
    aim->site = thread->send_site;
    aim->destination = (int)ARGUMENT(call, SEND_PEER);
    aim->send_tag = (int)ARGUMENT(call, SEND_TAG);
    thread->comm = STRATA_ARGUMENT_AS(MPI_Comm, ARGUMENT(call, COMM));

    int error = run_inside(thread, call, next, true);
    if (strata_likely(error == MPI_SUCCESS)) {
        /* With threads the description exists already, and holds the communicator. */
        aim->context = context_of(hang.concurrent ? hang.operations->describe(call)->communicator
                                                  : hang.comms->find(thread->comm));
        aim_count_send(aim, 1);
    }
    return error;
}

static aim_t aim_of(strata_call_t *call)
{
    return call_aim(call->function, hang.operations->describe(call), hang.callsites->current());
}

static int hook_receive(strata_call_t *call, const strata_link_t *next)
{
    thread_t *thread = thread_self();
    if (strata_unlikely(thread->inside))
        return run_nested(hook_receive, call, next);
    aim_t *aim = &thread->call;
    *aim = aim_of(call);
    channel_t *channel = channel_of(aim->context, aim->source, aim->receive_tag, false);

    int error = run_inside(thread, call, next, true);
    if (strata_unlikely(error != MPI_SUCCESS)) {
        if (aim->context != NULL)
            context_doubt(aim->context);
        return error;
    }
    if (channel != NULL)
        channel_count(channel, aim->receive_tag, 1);
    else
        aim_count_receive(aim, call->status);
    if (aim->destination != MPI_PROC_NULL)
        aim_count_send(aim, 1);
    return error;
}

/* The place of a parameter that points to a window or a file, or -1. */
static int place_of_object(const strata_signature_t *function)
{
    const char *letter = strpbrk(function->parameters, "WF");
    return letter != NULL ? (int)(letter - function->parameters) : -1;
}

static intptr_t object_at(const strata_call_t *call, int place)
{
    const void *address = STRATA_ARGUMENT_AS(const void *, call->arguments[place]);
    if (address == NULL)
        return 0;
    if (call->function->parameters[place] == 'F')
        return (intptr_t)(*(const MPI_File *)address);
    return (intptr_t)(*(const MPI_Win *)address);
}

static int run_aimed(strata_call_t *call, const strata_link_t *next, aim_t aim, bool ordered)
{
    thread_t *thread = thread_self();
    if (ordered && aim.context != NULL)
        aim.number = context_enter(aim.context, call->function,
                                   hang.operations->describe(call)->root, aim.site);
    thread->call = aim;
    int error = run_inside(thread, call, next, call->function->kind != STRATA_KIND_PROBE);
    if (error != MPI_SUCCESS && aim.number != 0)
        context_withdraw(aim.context);
    return error;
}

static int hook_collective(strata_call_t *call, const strata_link_t *next)
{
    if (strata_unlikely(thread_self()->inside))
        return run_nested(hook_collective, call, next);
    return run_aimed(call, next, aim_of(call), true);
}

static int hook_blocking(strata_call_t *call, const strata_link_t *next)
{
    if (strata_unlikely(thread_self()->inside))
        return run_nested(hook_blocking, call, next);
    return run_aimed(call, next, aim_of(call), false);
}

static int hook_make_object(strata_call_t *call, const strata_link_t *next)
{
    thread_t *thread = thread_self();
    if (thread->inside)
        return run_nested(hook_make_object, call, next);
    int error = run_aimed(call, next, aim_of(call), true);
    int place = place_of_object(call->function);
    if (error == MPI_SUCCESS && thread->call.context != NULL)
        context_adopt(thread->call.context, thread->call.number,
                      call->function->parameters[place] == 'F', object_at(call, place),
                      thread->call.site);
    return error;
}

static int hook_free_object(strata_call_t *call, const strata_link_t *next)
{
    if (thread_self()->inside)
        return run_nested(hook_free_object, call, next);
    bool is_file = call->function->parameters[0] == 'F';
    intptr_t handle = object_at(call, 0);
    aim_t aim = aim_of(call);
    aim.context = context_of_object(is_file, handle);
    int error = run_aimed(call, next, aim, true);
    if (error == MPI_SUCCESS && aim.context != NULL)
        context_disown(aim.context, handle);
    return error;
}

static pending_t *pending_at(const strata_call_t *call, int index)
{
    const strata_operation_t *operation = call->operations[index];
    return operation != NULL ? strata_operation_storage(operation, hang.operation_key) : NULL;
}

static int hook_wait(strata_call_t *call, const strata_link_t *next)
{
    thread_t *thread = thread_self();
    if (strata_unlikely(thread->inside))
        return run_nested(hook_wait, call, next);
    const MPI_Request *requests = STRATA_ARGUMENT_AS(const MPI_Request *, ARGUMENT(call, REQUEST));
    thread->blind = false;
    for (int i = 0; i < call->operation_count; i++) {
        pending_t *pending = pending_at(call, i);
        if (pending != NULL) {
            pending->waiter = thread;
            pending->waited_at = thread->changes;
        }
        thread->blind |= pending == NULL && requests[i] != MPI_REQUEST_NULL;
    }
    thread->call.function = call->function;
    thread->call.site = hang.callsites->current();
    /* The events count the rest. */
    return run_inside(thread, call, next, thread->blind);
}

static void note_probe(thread_t *thread, aim_t aim)
{
    size_t place = thread->probe_count % THREAD_PROBES;
    for (size_t i = 0; i < THREAD_PROBES; i++) {
        const aim_t *known = &thread->probes[i].aim;
        if (known->site == aim.site && known->context == aim.context &&
            known->source == aim.source && known->receive_tag == aim.receive_tag) {
            thread->probes[i].moves = thread->moves;
            return;
        }
    }
    thread->probes[place].aim = aim;
    thread->probes[place].moves = thread->moves;
    thread->probe_count++;
}

static int hook_poll(strata_call_t *call, const strata_link_t *next)
{
    thread_t *thread = thread_self();
    strata_kind_t kind = call->function->kind;
    if (strata_unlikely(thread->inside))
        return run_nested(hook_poll, call, next);
    thread->poll.function = call->function;
    thread->poll.site = hang.callsites->current();
    thread_bump(&thread->polls);
    if (kind == STRATA_KIND_PROBE)
        note_probe(thread,
                   call_aim(call->function, hang.operations->describe(call), thread->poll.site));
    for (int i = 0; i < call->operation_count; i++) {
        pending_t *pending = pending_at(call, i);
        if (pending != NULL) {
            pending->poller = thread;
            pending->polled_at = thread->moves;
        }
    }
    int error = strata_call_proceed(call, next);
    if (kind == STRATA_KIND_WINDOW_SYNC && error == MPI_SUCCESS &&
        *STRATA_ARGUMENT_AS(const int *, ARGUMENT(call, FLAG)))
        thread_bump(&thread->moves);
    return error;
}

static int hook_partition(strata_call_t *call, const strata_link_t *next)
{
    thread_bump(&thread_self()->moves);
    return strata_call_proceed(call, next);
}

static int hook_cancel(strata_call_t *call, const strata_link_t *next)
{
    thread_bump(&thread_self()->changes);
    return strata_call_proceed(call, next);
}

static int hook_name(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    context_t *context = context_of(hang.operations->describe(call)->communicator);
    const char *name = STRATA_ARGUMENT_AS(const char *, call->arguments[1]);
    if (error == MPI_SUCCESS && context != NULL && name != NULL)
        context_name(context, name);
    return error;
}

static int hook_start_mpi(strata_call_t *call, const strata_link_t *next)
{
    hang.users++;
    watchdog_start();
    int error = hook_blocking(call, next);
    if (error != MPI_SUCCESS) {
        hang.users--;
        return error;
    }
    __atomic_store_n(&hang.concurrent, hang.operations->concurrent_after(call), __ATOMIC_RELAXED);
    hang.started = true;
    return error;
}

static int hook_end_mpi(strata_call_t *call, const strata_link_t *next)
{
    int error = hook_blocking(call, next);
    if (error == MPI_SUCCESS && --hang.users == 0)
        watchdog_stop();
    return error;
}

static strata_call_hook_t hook_for_other(const strata_signature_t *function)
{
    static const char *const blocking[] = {"_Buffer_detach", "_Buffer_flush", "_detach_buffer",
                                           "_flush_buffer",  "_Comm_join",    "_Lookup_name"};
    if (strcmp(function->name, "MPI_Comm_set_name") == 0)
        return hook_name;
    /* A loop on shared memory calls it, and completes nothing. */
    if (strcmp(function->name, "MPI_Win_sync") == 0)
        return NULL;
    if (function->traits & STRATA_TRAIT_COLLECTIVE) {
        int place = place_of_object(function);
        if (place >= 0)
            return place == 0 ? hook_free_object : hook_make_object;
        return call_is_ordered(function) ? hook_collective : hook_blocking;
    }
    for (size_t i = 0; i < sizeof(blocking) / sizeof(*blocking); i++)
        if (strstr(function->name, blocking[i]) != NULL)
            return hook_blocking;
    bool blocks =
        function->mode == STRATA_MODE_BLOCKING || function->kind == STRATA_KIND_WINDOW_SYNC;
    return blocks ? hook_blocking : NULL;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    bool blocking = function->mode == STRATA_MODE_BLOCKING;
    if (function->traits & STRATA_TRAIT_POLLS)
        return hook_poll;
    if (function->mode == STRATA_MODE_NONBLOCKING)
        return NULL;
    switch (function->kind) {
    case STRATA_KIND_INIT:
        return hook_start_mpi;
    case STRATA_KIND_FINALIZE:
        return hook_end_mpi;
    case STRATA_KIND_SEND:
        return blocking ? hook_send : NULL;
    case STRATA_KIND_RECEIVE:
    case STRATA_KIND_SENDRECV:
        return blocking ? hook_receive : NULL;
    case STRATA_KIND_PROBE:
        return hook_blocking;
    case STRATA_KIND_WAIT:
        return hook_wait;
    case STRATA_KIND_PARTITION:
        return hook_partition;
    case STRATA_KIND_CANCEL:
        return hook_cancel;
    default:
        return hook_for_other(function);
    }
}

const strata_observer_t hang_observer = {.size = sizeof(strata_observer_t),
                                         .hook_for = hook_for,
                                         .events_for = pending_events,
                                         .notify = pending_notify,
                                         .storage = sizeof(pending_t)};
