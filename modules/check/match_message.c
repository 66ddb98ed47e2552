/* Follows each send and receive: labels and compares its types, and tells the inbox and the replay.
 */
#include "match_inbox.h"
#include "match_replay.h"

#include <string.h>

enum {
    EXACT_BITS = (1 << 30) - 1,
};

/* The field in the header. Each byte of it lowers the size up to which the library buffers, and a
 * program that is just below that size would then hang. */
typedef struct stamp {
    uint32_t number;     /* of its announcement; 0 if there is none */
    uint32_t exact : 30; /* the low bits of its digest's */
    uint32_t wants_receipt : 1;
    uint32_t ready : 1;
} stamp_t;

/* The storage in an operation. */
typedef struct traffic {
    strata_operation_t *operation;
    const strata_type_t *type; /* of the receive, held */
    posted_t *receive;
    token_t receipt; /* that the send gets once its receive is posted; 0 if it was not announced */
    token_t source;  /* of the message that has been received */
} traffic_t;

static size_t traffic_key;
static bool news; /* an operation has completed since the last poll */

/* Riders are not told the operation of a blocking call. */
static STRATA_THREAD_LOCAL traffic_t *blocking;

static traffic_t *traffic_of(const strata_operation_t *operation)
{
    return operation != NULL ? strata_operation_storage(operation, traffic_key) : blocking;
}

static place_t place_of(const strata_message_t *message)
{
    return message->operation != NULL ? place_of_operation(message->operation)
                                      : (place_t){message->function, check.callsites->current()};
}

static bool wants_receipt(const strata_signature_t *send)
{
    return !(send->traits & (STRATA_TRAIT_BUFFERED | STRATA_TRAIT_READY));
}

static void serve_if_due(void)
{
    if (!news || match.duplicating > 0)
        return;
    news = false;
    match_serve();
    replay_catch_up(false);
}

/* No plain receive fits a partitioned message, which also has no part in the replay. */
static uint32_t announce(const strata_message_t *message, announcement_t *sent)
{
    static uint32_t number;
    serve_if_due();
    number += number == UINT32_MAX ? 2 : 1;
    sent->number = number;
    sent->comm = message->partitions == 0 ? message->comm->identity : 0;
    int peer = strata_comm_world_rank(message->comm, message->peer);
    note_send(peer, NOTE_ANNOUNCEMENT, sent, sizeof(*sent));
    if (message->partitions == 0) {
        replay_add((step_t){.kind = STEP_GIVE, .token = token_make(peer, TOKEN_SENT, number)});
        traffic_of(message->operation)->receipt = token_make(peer, TOKEN_POSTED, number);
    }
    return number;
}

static void sending(const strata_message_t *message, void *field)
{
    place_t place = place_of(message);
    margin_note(place, message->bytes);
    announcement_t sent = {.where = strata_location_share(place.site->location),
                           .bytes = message->bytes,
                           .digest = digest_of(message->type, message->bytes),
                           .function = match_number(message->function),
                           .sender = strata_world_rank(),
                           .tag = message->tag};
    if (!inbox_follows(message->comm) || traffic_of(message->operation) == NULL || !match_enter())
        return;
    const stamp_t stamp = {announce(message, &sent), sent.digest.exact & EXACT_BITS,
                           wants_receipt(message->function),
                           (message->function->traits & STRATA_TRAIT_READY) != 0};
    match_leave();
    memcpy(field, &stamp, sizeof(stamp));
}

/* Returns whether the send had been announced before the receive started. */
static bool collect(traffic_t *traffic, int sender, int tag, uint32_t number, bool receipt)
{
    const posted_t *receive = traffic->receive;
    if (receive != NULL)
        traffic->source = token_make(sender, TOKEN_SENT, number);
    if (receive != NULL && receipt)
        replay_matched(receive->start, token_make(sender, TOKEN_POSTED, number), receive->comm,
                       tag);
    return inbox_collect(receive, sender, number);
}

static STRATA_COLD void truncated(const strata_message_t *message, const MPI_Status *status,
                                  traffic_t *traffic)
{
    if (traffic->receive == NULL || !match_enter())
        return;
    traffic->receive->type = message->type;
    traffic->receive->room = message->bytes;
    announcement_t sent;
    int sender =
        status != NULL ? strata_comm_world_rank(message->comm, status->MPI_SOURCE) : MPI_ANY_SOURCE;
    bool known = inbox_find_misfit(traffic->receive, sender, &sent);
    report_misfit(known ? &sent : NULL, traffic->receive);
    traffic->receive->truncated = true;
    if (known)
        collect(traffic, sent.sender, sent.tag, sent.number,
                wants_receipt(match_function((uint16_t)sent.function)));
    match_leave();
}

/* A thread that is inside its receive cannot tell the sender so. */
static void check_ready(const strata_message_t *message, const announcement_t *sent, bool early)
{
    if (early || (message->function->kind == STRATA_KIND_RECEIVE &&
                  message->function->mode == STRATA_MODE_BLOCKING && !match.threads))
        report_not_ready(sent, place_of(message), early);
}

/* Negative if it is not known, as MPICH 4.0 does not fill in the status of MPI_Isendrecv. */
static int sender_of(const strata_message_t *message, const MPI_Status *status)
{
    int peer = message->peer;
    if (peer == MPI_ANY_SOURCE && status != NULL &&
        (message->function->kind != STRATA_KIND_SENDRECV || message->operation == NULL))
        peer = status->MPI_SOURCE;
    return peer >= 0 && peer < message->comm->peers->size
               ? strata_comm_world_rank(message->comm, peer)
               : -1;
}

static void received(const strata_message_t *message, const strata_arrival_t *arrival)
{
    traffic_t *traffic = traffic_of(message->operation);
    if (traffic == NULL || !inbox_follows(message->comm))
        return;
    if (arrival->delivery == STRATA_DELIVERY_FAILED)
        truncated(message, arrival->status, traffic);
    stamp_t stamp = {0};
    if (arrival->field != NULL)
        memcpy(&stamp, arrival->field, sizeof(stamp));
    const digest_t expected = digest_of(message->type, arrival->bytes);
    int sender = sender_of(message, arrival->status);
    if (stamp.number == 0 || sender < 0 || !match_enter())
        return;

    announcement_t sent;
    bool suspect = (stamp.exact != (expected.exact & EXACT_BITS) || stamp.ready) &&
                   inbox_fetch(sender, stamp.number, &sent);
    int tag = arrival->status != NULL ? arrival->status->MPI_TAG : message->tag;
    bool early = collect(traffic, sender, tag, stamp.number, stamp.wants_receipt);
    match_leave_quietly();
    likeness_t likeness = suspect ? digest_compare(&sent.digest, &expected) : LIKENESS_SAME;
    if (likeness != LIKENESS_SAME)
        report_unlike_types(&sent, place_of(message), message->type, message->bytes, likeness);
    if (suspect && stamp.ready)
        check_ready(message, &sent, early);
}

static MPI_Count room_of(MPI_Count count, const strata_type_t *type)
{
    return count == 0 ? 0 : count > 0 && type != NULL ? count * type->size : -1;
}

static void start_receive(traffic_t *traffic)
{
    const strata_operation_t *operation = traffic->operation;
    const strata_buffer_t *side = &operation->description.receive;
    const strata_comm_t *comm = operation->description.communicator;
    if (!side->used || !inbox_follows(comm) || !match_enter())
        return;
    serve_if_due();
    posted_t receive = {.comm = comm->identity,
                        .sender = strata_comm_world_rank(comm, side->peer),
                        .tag = side->tag,
                        .place = place_of_operation(operation),
                        .type = traffic->type,
                        .room = room_of(side->count, traffic->type),
                        .start = replay_add((step_t){.kind = STEP_GIVE})};
    receive.wild = side->peer == MPI_ANY_SOURCE || probes_claim(receive.comm, receive.sender);
    traffic->receive = inbox_post(&receive);
    if (operation->function->places[STRATA_ROLE_MESSAGE] != 0)
        inbox_count_probed(-1);
    if (operation->function->mode != STRATA_MODE_BLOCKING ||
        operation->function->kind != STRATA_KIND_RECEIVE) {
        match_leave_quietly();
        return;
    }
    if (traffic->receive != NULL)
        inbox_linger(traffic->receive);
    match_leave();
}

static void end_receive(traffic_t *traffic, bool waited)
{
    posted_t *receive = traffic->receive;
    strata_outcome_t outcome = traffic->operation->outcome;
    if (traffic->source != 0)
        replay_add((step_t){.kind = waited && !receive->wild ? STEP_FIRM : STEP_LOOSE,
                            .token = traffic->source,
                            .place = receive->place,
                            .comm = receive->comm,
                            .tag = receive->tag,
                            .posted = receive->wild ? receive->start : 0});
    if (traffic->source != 0 || outcome == STRATA_OUTCOME_CANCELLED ||
        (outcome == STRATA_OUTCOME_FAILED && !receive->truncated))
        inbox_unpost(receive);
    else
        inbox_abandon(receive);
}

static void end_send(const traffic_t *traffic, bool waited)
{
    const strata_operation_t *operation = traffic->operation;
    const strata_signature_t *function = operation->function;
    bool done = operation->outcome == STRATA_OUTCOME_DONE;
    uint32_t number = (uint32_t)traffic->receipt;
    if (!done && (operation->cancelling ||
                  (operation->outcome == STRATA_OUTCOME_FAILED && traffic->source == 0)))
        note_send(token_peer(traffic->receipt), NOTE_WITHDRAWAL, &number, sizeof(number));
    else if (wants_receipt(function) && done && waited && !operation->cancelling)
        replay_add(
            (step_t){.kind = function->traits & STRATA_TRAIT_SYNCHRONOUS ? STEP_FIRM : STEP_SEND,
                     .token = traffic->receipt,
                     .place = place_of_operation(operation)});
    else if (wants_receipt(function))
        replay_forgo(traffic->receipt);
}

static void complete(traffic_t *traffic, const strata_call_t *call)
{
    if ((traffic->receive != NULL || traffic->receipt != 0) && match_enter()) {
        bool waited = match_waits_for_all(call);
        if (traffic->receipt != 0)
            end_send(traffic, waited);
        if (traffic->receive != NULL)
            end_receive(traffic, waited);
        news = true;
        match_leave_quietly();
    }
    traffic->receive = NULL;
    traffic->receipt = traffic->source = 0;
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    traffic_t *traffic = storage;
    bool blocks = operation->function->mode == STRATA_MODE_BLOCKING;
    if (event == STRATA_EVENT_COMPLETED) {
        complete(traffic, call);
        blocking = blocks ? NULL : blocking;
    } else if (event == STRATA_EVENT_RELEASED) {
        check.datatypes->release(traffic->type);
    } else {
        if (traffic->operation == NULL && operation->description.receive.used) {
            traffic->type = check.datatypes->find(operation->description.receive.type);
            check.datatypes->hold(traffic->type);
        }
        traffic->operation = operation;
        blocking = blocks ? traffic : blocking;
        if (event == STRATA_EVENT_STARTING)
            start_receive(traffic);
    }
}

static unsigned events_for(const strata_signature_t *function)
{
    if (function->kind < STRATA_KIND_SEND || function->kind > STRATA_KIND_SENDRECV ||
        function->places[STRATA_ROLE_PARTITIONS] != 0)
        return 0;
    return (function->mode == STRATA_MODE_PERSISTENT ? STRATA_EVENT_CREATED : 0) |
           STRATA_EVENT_STARTING | STRATA_EVENT_COMPLETED |
           (function->kind != STRATA_KIND_SEND ? STRATA_EVENT_RELEASED : 0);
}

static void linger(const strata_call_t *call)
{
    for (int i = 0; i < call->operation_count; i++) {
        const strata_operation_t *operation = call->operations[i];
        if (operation == NULL || events_for(operation->function) == 0 || operation->cancelling)
            continue;
        const posted_t *receive = traffic_of(operation)->receive;
        if (receive != NULL && !inbox_linger(receive))
            return;
    }
}

static int wait_hook(strata_call_t *call, const strata_link_t *next)
{
    if (call->function->traits & STRATA_TRAIT_POLLS) {
        probes_serve_poll();
    } else if (match_enter()) {
        if (replay_lags())
            serve_if_due();
        if (replay_lags() && match_waits_for_all(call))
            linger(call);
        match_leave();
    }
    return strata_call_proceed(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_PROBE)
        return probes_hook;
    return function->kind == STRATA_KIND_WAIT ? wait_hook : NULL;
}

strata_status_t match_messages_open(strata_instance_t *self)
{
    const strata_rider_t rider = {sizeof(rider), "check", sizeof(stamp_t), sending,
                                  .received = received};
    const strata_observer_t observer = {sizeof(observer), hook_for, events_for, notify,
                                        .storage = sizeof(traffic_t)};
    inbox_open();
    strata_status_t status = check.piggyback->ride(&rider);
    return status == STRATA_OK ? check.operations->observe(self, &observer, &traffic_key) : status;
}
