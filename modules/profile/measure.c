/* Counts and times each call, and credits it with its bytes. docs/profile.md has the rules.
 *
 * A reply waits for all that runs between a receive's return and the next send's entry into the
 * library. So a send's size is worked out after the call, and a receive's row found before it. */
#include "marks.h"
#include "profile.h"
#include "table.h"
#include "ticks.h"

#include <strata/chain.h>
#include <strata/comm.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Where a hook finds the bytes of its call. */
typedef enum source {
    BYTES_NONE,
    BYTES_IN_STATUS,
    BYTES_SENT,
    BYTES_IN_DESCRIPTION,
    BYTES_LATER, /* in the events of its operation */
} source_t;

/* An operation's storage. */
typedef struct credit {
    row_t *row;                /* of the latest start, or NULL */
    const strata_site_t *site; /* of a persistent operation that counts */
} credit_t;

static const strata_signature_t *pcontrol;

static bool left_out(const strata_signature_t *function)
{
    return strata_unlikely(strata_caller.function != function->id) &&
           (!profile.tool_calls || strata_is_bypassing());
}

/* NULL if the call does not count. */
static __attribute__((noinline)) row_t *row_by_site(const strata_signature_t *function)
{
    uint64_t phase = atomic_load_explicit(&profile.phase, memory_order_relaxed);
    if (phase == PHASE_OFF || left_out(function))
        return NULL;
    return table_add(profile.callsites->current(), function, phase);
}

/* Rows have the addresses of call sites, so one that the caller's address finds is the right one.
 */
static ALWAYS_INLINE row_t *known_row(const strata_signature_t *function)
{
    if (left_out(function))
        return NULL;
    uint64_t phase = atomic_load_explicit(&profile.phase, memory_order_relaxed);
    return table_find(table_mine, (row_key_t){strata_caller.address, function, phase});
}

/* For these only the status tells, since less may arrive than there is room for. */
static bool only_receives(const strata_signature_t *function)
{
    return function->kind == STRATA_KIND_RECEIVE || function->kind == STRATA_KIND_FILE_READ;
}

static uint64_t described_bytes(const strata_signature_t *function,
                                const strata_description_t *description)
{
    const strata_buffer_t *buffer = &description->send;
    bool collective = (function->traits & STRATA_TRAIT_COLLECTIVE) != 0;
    bool takes_only = function->kind != STRATA_KIND_SENDRECV &&
                      !(function->traits & STRATA_TRAIT_NEIGHBOR) && !buffer->used;
    if (takes_only)
        buffer = &description->receive;
    /* As in mpiP, a collective's single count is taken once, however many peers it is for. */
    if (collective && buffer->counts.items == NULL && buffer->bytes > 0)
        return (uint64_t)(buffer->count * buffer->type_size);
    return (uint64_t)buffer->bytes;
}

/* It is nobody for MPI_PROC_NULL, for a process of another world, and without `comm`. */
static peer_t *peer_of(const strata_comm_t *comm, int destination)
{
    int rank = comm != NULL ? strata_comm_world_rank(comm, destination) : -1;
    peer_t *peer = rank >= 0 ? table_peer(rank) : NULL;
    return peer != NULL ? peer : &table_mine->nobody;
}

static ALWAYS_INLINE void count_message(peer_t *peer, uint64_t bytes)
{
    sum_add(&peer->messages, 1);
    sum_add(&peer->bytes, bytes);
}

/* Collectives and file accesses have no peer. */
static void count_described(const strata_description_t *description)
{
    if (description->send.used && description->send.peer >= 0)
        count_message(peer_of(description->communicator, description->send.peer),
                      (uint64_t)description->send.bytes);
}

/* A row remembers its peer only on MPI_COMM_WORLD: any other handle may be freed, and come back
 * with other members. */
static ALWAYS_INLINE void count_send(strata_call_t *call, row_t *row)
{
    uint64_t bytes = (uint64_t)profile.operations->bytes_sent(call);
    sum_add(&row->bytes, bytes);
    const uint8_t *places = call->function->places;
    int destination = (int)call->arguments[places[STRATA_ROLE_SEND_PEER] - 1];
    if (STRATA_ARGUMENT_AS(MPI_Comm, call->arguments[places[STRATA_ROLE_COMM] - 1]) !=
        MPI_COMM_WORLD) {
        count_message(peer_of(profile.operations->communicator(call), destination), bytes);
        return;
    }
    if (strata_unlikely(row->peer == NULL || row->destination != destination)) {
        row->peer = peer_of(profile.operations->communicator(call), destination);
        row->destination = destination;
    }
    count_message(row->peer, bytes);
}

static __attribute__((noinline)) uint64_t blocking_bytes(strata_call_t *call)
{
    const strata_description_t *description = profile.operations->resolve(call);
    count_described(description);
    uint64_t bytes = described_bytes(call->function, description);
    if (call->function->kind != STRATA_KIND_FILE_READ || call->status == NULL)
        return bytes;
    uint64_t read = (uint64_t)strata_status_bytes(call->status);
    return read < bytes ? read : bytes;
}

/* A call made by a callback: the time of the call around it is already running. */
static STRATA_COLD int measure_nested(strata_call_t *call, const strata_link_t *next, row_t *row)
{
    uint64_t began = ticks_now();
    int error = strata_call_proceed(call, next);
    sum_add(&row->ticks, ticks_now() - began);
    return error;
}

static ALWAYS_INLINE int measure_time(strata_call_t *call, const strata_link_t *next, row_t *row,
                                      uint64_t began, bool is_mpi_time)
{
    /* An open call that is no further up the stack was left by an exception or a longjmp. */
    table_t *table = table_mine;
    uintptr_t frame = (uintptr_t)call;
    if (strata_unlikely(atomic_load_explicit(&table->open_row, memory_order_relaxed) != NULL) &&
        frame < table->frame)
        return measure_nested(call, next, row);

    table->frame = frame;
    atomic_store_explicit(&table->opened, began, memory_order_release);
    atomic_store_explicit(&table->open_row, row, memory_order_release);
    int error = strata_call_proceed(call, next);
    uint64_t ticks = ticks_now() - began;
    atomic_store_explicit(&table->open_row, NULL, memory_order_relaxed);
    sum_add(&row->ticks, ticks);
    if (is_mpi_time)
        sum_add(&table->inside, ticks);
    return error;
}

static void remember_creator(const strata_call_t *call, row_t *row)
{
    if (call->operation_count == 0)
        return;
    credit_t *credit = strata_operation_storage(call->operations[0], profile.storage_key);
    if (call->function->mode != STRATA_MODE_PERSISTENT)
        credit->row = row;
    else if (!left_out(call->function)) /* even while profiling is off: it may start later */
        credit->site = row != NULL ? row->site : profile.callsites->current();
}

static ALWAYS_INLINE int measure(strata_call_t *call, const strata_link_t *next, source_t source,
                                 bool is_mpi_time)
{
    /* Reading the cycle counter waits for earlier loads. Those of the lookup come after it, so that
     * they overlap with the library's work. */
    uint64_t began = ticks_now();
    atomic_signal_fence(memory_order_seq_cst);
    row_t *row = known_row(call->function);
    if (strata_unlikely(row == NULL)) {
        row = row_by_site(call->function);
        began = ticks_now();
    }
    if (source == BYTES_LATER)
        remember_creator(call, row);
    if (strata_unlikely(row == NULL))
        return strata_call_proceed(call, next);

    sum_add(&row->count, 1); /* first, as the call may never return */
    int error = measure_time(call, next, row, began, is_mpi_time);
    if (strata_unlikely(error != MPI_SUCCESS))
        return error;
    if (source == BYTES_IN_STATUS && strata_likely(call->status != NULL))
        sum_add(&row->bytes, (uint64_t)strata_status_bytes(call->status));
    else if (source == BYTES_SENT)
        count_send(call, row);
    else if (source == BYTES_IN_DESCRIPTION)
        sum_add(&row->bytes, blocking_bytes(call));
    return error;
}

static int measure_plain(strata_call_t *call, const strata_link_t *next)
{
    return measure(call, next, BYTES_NONE, true);
}

static int measure_receive(strata_call_t *call, const strata_link_t *next)
{
    return measure(call, next, BYTES_IN_STATUS, true);
}

static int measure_send(strata_call_t *call, const strata_link_t *next)
{
    return measure(call, next, BYTES_SENT, true);
}

static int measure_described(strata_call_t *call, const strata_link_t *next)
{
    return measure(call, next, BYTES_IN_DESCRIPTION, true);
}

static int measure_lasting(strata_call_t *call, const strata_link_t *next)
{
    return measure(call, next, BYTES_LATER, true);
}

static int measure_start_or_end(strata_call_t *call, const strata_link_t *next)
{
    return measure(call, next, BYTES_NONE, false);
}

static bool moves_data(const strata_signature_t *function)
{
    return function->places[STRATA_ROLE_SEND_BUFFER] ||
           function->places[STRATA_ROLE_RECEIVE_BUFFER];
}

/* One-sided calls are not followed, since an epoch may hold any number of them. */
static bool is_followed(const strata_signature_t *function)
{
    return moves_data(function) && function->mode != STRATA_MODE_BLOCKING &&
           function->mode != STRATA_MODE_EPOCH;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_PCONTROL) {
        pcontrol = function; /* for profile_begin_phase, which knows on which side of it to count */
        return NULL;
    }
    if (starts_or_ends_mpi(function))
        return measure_start_or_end;
    if (!moves_data(function))
        return measure_plain;
    if (is_followed(function))
        return measure_lasting;
    if (function->kind == STRATA_KIND_SEND || function->kind == STRATA_KIND_SENDRECV)
        return measure_send;
    return function->kind == STRATA_KIND_RECEIVE ? measure_receive : measure_described;
}

static unsigned events_for(const strata_signature_t *function)
{
    return is_followed(function) ? STRATA_EVENT_STARTED | STRATA_EVENT_COMPLETED : 0;
}

static void credit_start(const strata_operation_t *operation, credit_t *credit)
{
    const strata_signature_t *function = operation->function;
    if (credit->site != NULL) {
        uint64_t phase = atomic_load_explicit(&profile.phase, memory_order_relaxed);
        credit->row = phase != PHASE_OFF ? table_add(credit->site, function, phase) : NULL;
    }
    if (credit->row == NULL || only_receives(function))
        return;
    sum_add(&credit->row->bytes, described_bytes(function, &operation->description));
    count_described(&operation->description);
}

static void credit_completion(const strata_operation_t *operation, credit_t *credit)
{
    const strata_signature_t *function = operation->function;
    if (credit->row == NULL)
        return;
    if (only_receives(function))
        credit->row->late_bytes += (uint64_t)operation->arrived;
    else if (operation->outcome == STRATA_OUTCOME_CANCELLED)
        credit->row->late_bytes -= described_bytes(function, &operation->description);
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    (void)call;
    if (event == STRATA_EVENT_STARTED)
        credit_start(operation, storage);
    else
        credit_completion(operation, storage);
}

const strata_observer_t profile_observer = {.size = sizeof(strata_observer_t),
                                            .hook_for = hook_for,
                                            .events_for = events_for,
                                            .notify = notify,
                                            .storage = sizeof(credit_t)};

/* The call that starts a phase counts in the one that it ends. */
void profile_begin_phase(strata_phase_t begun, int level)
{
    (void)level;
    row_t *row = pcontrol != NULL ? row_by_site(pcontrol) : NULL;
    if (row != NULL)
        sum_add(&row->count, 1);
    if (begun.number <= profile.last_phase)
        marks_add();
    uint64_t kept = begun.number < profile.last_phase ? begun.number : profile.last_phase;
    profile.phase = begun.on ? kept : PHASE_OFF;
}
