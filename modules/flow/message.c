/* Follows each point-to-point message from its start to its completion, at both ends. */
#include "examiner.h"
#include "flow.h"
#include "inquiry.h"

#include <string.h>
#include <sys/param.h>

enum {
    REMEMBERED = 1 << 14,   /* serial numbers of messages that have arrived */
    POLL_AFTER = 256 << 10, /* bytes received, with so many more for each message: */
    POLL_WEIGHT = 8 << 10,
};

typedef struct field {
    uint64_t serial;
    int32_t receiver; /* in the world; negative if the sender mails nothing */
    uint32_t since;   /* the lower half of the sender's mark, for a message to itself */
    sketch_t sketch;
} field_t;

/* An operation's storage, or that of a blocking call. */
typedef struct posting {
    const strata_site_t *site; /* NULL in a blocking call */
    uint64_t since;
    consignment_t consignment; /* it holds its type while the half is due */
} posting_t;

static size_t posting_key, field_place;
static STRATA_THREAD_LOCAL posting_t *blocking;
static STRATA_THREAD_LOCAL uint64_t wait_entered;

static posting_t *posting_of(const strata_message_t *message)
{
    return message->operation != NULL ? strata_operation_storage(message->operation, posting_key)
                                      : blocking;
}

static const strata_site_t *site_of(const posting_t *posting)
{
    return posting->site != NULL ? posting->site : flow.callsites->current();
}

static field_t field_of(const strata_message_t *message)
{
    field_t field;
    memcpy(&field, message->header + field_place, sizeof(field));
    return field;
}

static quarry_t quarry_of(const strata_message_t *message, MPI_Count bytes, uint64_t since)
{
    bool walks = can_walk(message->type);
    return (quarry_t){.data = {walks ? message->type : NULL, message->address, 0,
                               walks ? MIN(bytes, message->bytes) : 0, false},
                      .header = message->partitions == 0 ? message->header : NULL,
                      .header_bytes = (int64_t)flow.piggyback->place(NULL),
                      .copied = message->copied,
                      .since = since};
}

static void sending(const strata_message_t *message, void *bytes)
{
    static _Atomic uint64_t serials;
    posting_t *posting = posting_of(message);
    const strata_comm_t *comm = message->comm;
    uint64_t serial = atomic_fetch_add_explicit(&serials, 1, memory_order_relaxed) + 1;
    field_t field = {.serial = (uint64_t)strata_world_rank() << SERIAL_BITS |
                               serial % (UINT64_C(1) << SERIAL_BITS),
                     .receiver = comm != NULL ? strata_comm_world_rank(comm, message->peer) : -1,
                     .since = (uint32_t)posting->since};
    quarry_t quarry = quarry_of(message, message->bytes, posting->since);
    if (message->bytes <= SKETCHED_BYTES)
        field.sketch = sketch_take(quarry.data);
    memcpy(bytes, &field, sizeof(field));
    if (comm == NULL || field.receiver < 0)
        return;

    consignment_t *consignment = &posting->consignment;
    *consignment = (consignment_t){field.receiver,
                                   {field.serial, comm->identity,
                                    strata_location_share(site_of(posting)->location),
                                    quarry.data.end, field.sketch, message->tag, ""},
                                   quarry,
                                   .digests_due = quarry.data.end > SKETCHED_BYTES,
                                   .half_due = true};
    const char *call = message->function->name;
    memcpy(consignment->intent.call, call, strnlen(call, sizeof(consignment->intent.call) - 1));
    flow.datatypes->hold(quarry.data.type);
    /* Otherwise the digests are taken while the message travels, before the program gets control.
     */
    if (consignment->digests_due &&
        (flow.meddlers || message->partitions > 0 || message->function->kind != STRATA_KIND_SEND))
        dispatch_send(consignment, OCCASION_BEFORE);
}

static void advance_send(consignment_t *consignment, occasion_t occasion, bool has_left)
{
    if (!consignment->half_due)
        return;
    if (has_left)
        dispatch_send(consignment, occasion);
    else
        consignment->half_due = false;
    if (!consignment->half_due)
        flow.datatypes->release(consignment->quarry.data.type);
}

/* A transport that skips a copy leaves an earlier message in its place, whose hash is right. */
bool message_is_misdelivered(const strata_message_t *message)
{
    static _Atomic uint64_t arrived[REMEMBERED];
    field_t field = field_of(message);
    _Atomic uint64_t *slot =
        &arrived[(field.serial + (field.serial >> SERIAL_BITS) * 0x9e3779b1U) % REMEMBERED];
    if (atomic_load_explicit(slot, memory_order_relaxed) == field.serial)
        return true;
    atomic_store_explicit(slot, field.serial, memory_order_relaxed);
    return field.receiver >= 0 && field.receiver != strata_world_rank() && !flow.meddlers;
}

/* The receive may have room beyond the message, and libraries copy a pair with its padding. */
static bool is_outside(const strata_message_t *message, const stray_t *stray)
{
    const strata_type_t *type = message->type;
    if (message->copied || (type->basic != NULL && type->basic->kind == STRATA_CLASS_PAIR))
        return false;
    strata_walk_t room = {type, message->address, 0, message->bytes, false};
    return flow.datatypes->offset_of(&room, (const void *)stray->address) < 0 &&
           !flow.checksum->overlapped(message);
}

static incident_t incident_of(const strata_message_t *message, const strata_arrival_t *arrival,
                              const strata_verdict_t *verdict)
{
    const posting_t *posting = posting_of(message);
    field_t field = field_of(message);
    uint64_t now = trace_mark(), since = posting->since;
    incident_t incident = {message,
                           arrival,
                           verdict,
                           .serial = field.serial,
                           .sketch = field.sketch,
                           .quarry = quarry_of(message, arrival->bytes, since)};
    incident.quarry.until = now;
    /* A send buffer of this process has a history of its own, which is not the message's. */
    if (arrival->field != NULL && serial_sender(field.serial) == strata_world_rank())
        incident.quarry.earliest = now - (uint32_t)((uint32_t)now - field.since);
    if (message->operation != NULL && !message->copied)
        incident.exposed = wait_entered;
    return incident;
}

bool message_received(const strata_message_t *message, const strata_arrival_t *arrival,
                      const strata_verdict_t *verdict)
{
    static int64_t unpolled;
    if (arrival->delivery == STRATA_DELIVERY_FAILED)
        return false;
    incident_t incident = incident_of(message, arrival, verdict);
    bool broken = verdict->differs || arrival->delivery != STRATA_DELIVERY_WHOLE;

    pthread_mutex_lock(&flow.lock);
    half_t half = half_of_receive(&incident.quarry, &incident.stray);
    if (strata_unlikely(incident.stray.address != 0) && !is_outside(message, &incident.stray))
        incident.stray.address = 0;
    broken |= incident.stray.address != 0;
    flow_count(COUNT_MESSAGES, 1);
    flow_count(COUNT_BROKEN, broken);
    flow_count(COUNT_MESSAGE_BYTES, arrival->bytes);
    if (!broken && field_of(message).receiver >= 0)
        ledger_add_arrival(incident.serial, &half, verdict->checked);
    unpolled += arrival->bytes + POLL_WEIGHT;
    bool polls = unpolled >= POLL_AFTER;
    unpolled = polls ? 0 : unpolled;
    pthread_mutex_unlock(&flow.lock);

    if (strata_unlikely(broken)) {
        incident.site = site_of(posting_of(message));
        inquiry_open(&incident);
    }
    if (polls)
        flow.checksum->poll();
    return broken;
}

static void dropped(const strata_message_t *message, const void *bytes)
{
    (void)message;
    field_t field;
    memcpy(&field, bytes, sizeof(field));
    pthread_mutex_lock(&flow.lock);
    if (field.receiver >= 0)
        ledger_add_arrival(field.serial, NULL, false);
    pthread_mutex_unlock(&flow.lock);
}

static int blocking_hook(strata_call_t *call, const strata_link_t *next)
{
    posting_t posting, *outer = blocking;
    posting.site = NULL;
    posting.since = trace_mark();
    posting.consignment.half_due = false;
    blocking = &posting;
    int error = strata_call_proceed(call, next);
    blocking = outer;
    trace_settle();
    advance_send(&posting.consignment, OCCASION_ENDED,
                 error == MPI_SUCCESS || call->function->kind == STRATA_KIND_SENDRECV);
    return error;
}

/* Any call may make a copy, whose target the program may change once it has control. */
static int settling_hook(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    trace_settle();
    return error;
}

static int wait_hook(strata_call_t *call, const strata_link_t *next)
{
    wait_entered = trace_mark();
    return settling_hook(call, next);
}

static bool is_message(const strata_signature_t *function)
{
    return function->kind >= STRATA_KIND_SEND && function->kind <= STRATA_KIND_SENDRECV;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_WAIT)
        return wait_hook;
    if (is_message(function) && function->mode == STRATA_MODE_BLOCKING)
        return blocking_hook;
    return trace.defers && function->kind != STRATA_KIND_PCONTROL ? settling_hook : NULL;
}

static unsigned events_for(const strata_signature_t *function)
{
    if (!is_message(function) || function->mode == STRATA_MODE_BLOCKING)
        return 0;
    return STRATA_EVENT_CREATED | STRATA_EVENT_STARTING |
           (function->kind != STRATA_KIND_RECEIVE ? STRATA_EVENT_STARTED | STRATA_EVENT_COMPLETED
                                                  : 0);
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    (void)call;
    posting_t *posting = storage;
    if (event == STRATA_EVENT_CREATED)
        posting->site = flow.callsites->current();
    else if (event == STRATA_EVENT_STARTING)
        posting->since = trace_mark();
    else if (event == STRATA_EVENT_STARTED)
        advance_send(&posting->consignment, OCCASION_STARTED, true);
    else
        advance_send(&posting->consignment, OCCASION_ENDED,
                     operation->outcome == STRATA_OUTCOME_DONE ||
                         operation->outcome == STRATA_OUTCOME_UNKNOWN);
}

strata_status_t messages_open(strata_instance_t *self)
{
    static const strata_rider_t rider = {sizeof(rider), "flow", sizeof(field_t), sending,
                                         .dropped = dropped};
    static const strata_observer_t observer = {.size = sizeof(observer),
                                               .hook_for = hook_for,
                                               .events_for = events_for,
                                               .notify = notify,
                                               .storage = sizeof(posting_t)};
    strata_status_t status = flow.piggyback->ride(&rider);
    field_place = flow.piggyback->place(rider.name);
    return status == STRATA_OK ? flow.operations->observe(self, &observer, &posting_key) : status;
}
