/* Labels each message with its hash, and compares that with what the receiver's buffer holds. */
#include "message.h"

#include "hash.h"

#include <strata/stack.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FUNCTION_SLOTS = 4096,
    MAY_BE_UNMAPPED = 64 << 10, /* allocators keep smaller blocks when they are freed */
};

size_t posting_key;

static const char *sender_names[LABEL_CALLS];
static uint8_t sender_numbers[FUNCTION_SLOTS]; /* by function id */
static bool meddlers;                          /* some tool below could write to a send buffer */

const char *sender_name(unsigned call)
{
    return sender_names[call % LABEL_CALLS];
}

static void number_sender(const strata_signature_t *function)
{
    static uint8_t count;
    if (function->id < 0 || function->id >= FUNCTION_SLOTS || count + 1 == LABEL_CALLS)
        return;
    sender_numbers[function->id] = ++count;
    sender_names[count] = function->name;
}

static inline bool can_hash(const strata_message_t *message)
{
    if (strata_likely(message->partitions == 0) || message->type == NULL)
        return can_walk(message->type);
    /* A copy of early partitions does not show where the padding is. */
    const posting_t *posting = posting_of(message->operation);
    return posting->type != NULL && can_walk(message->type) &&
           !(posting->early != NULL && message->type->padded);
}

static void sending(const strata_message_t *message, void *field)
{
    const strata_comm_t *comm = message->comm;
    label_t label = {.site = strata_location_share(site_of(message)->location),
                     .tag = message->partitions > 0 ? message->partitions : message->tag,
                     .rank = (comm != NULL && comm->rank < LABEL_NO_RANK ? (uint32_t)comm->rank
                                                                         : LABEL_NO_RANK) &
                             LABEL_NO_RANK,
                     .padded = message->type != NULL && message->type->padded};
    if (can_hash(message)) {
        label.call =
            sender_numbers[(uint32_t)message->function->id % FUNCTION_SLOTS] & (LABEL_CALLS - 1U);
        if (strata_unlikely(message->partitions > 0))
            label.hash = posting_of(message->operation)->partitions;
        else if (message->bytes >= LATE_BYTES && !meddlers && late_promise(message, &label.hash))
            label.follows = 1;
        else
            label.hash = hash_data(message->type, message->address, message->bytes);
    }
    memcpy(field, &label, sizeof(label));
}

static uint64_t hash_of(const strata_message_t *message, MPI_Count bytes, int partitions)
{
    return message->partitions > 0 ? partitions_hash(message, partitions)
                                   : hash_data(message->type, message->address, bytes);
}

/* A program that has had a reply may free its buffer before it waits. That is wrong, but works. */
static bool is_mapped(const strata_message_t *message)
{
    if (message->bytes < MAY_BE_UNMAPPED)
        return true;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const MPI_Count ends[] = {0, message->bytes - 1};
    for (size_t i = 0; i < 2; i++) {
        strata_walk_t walk = {message->type, message->address, ends[i], message->bytes, false};
        strata_run_t run;
        unsigned char resident;
        if (checksum.datatypes->next(&walk, &run, 1) == 1 &&
            mincore((void *)((uintptr_t)run.address / page * page), 1, &resident) != 0)
            return false;
    }
    return true;
}

/* Only the sender can tell whether its buffer changed while the library was reading it. */
static void look_again(const strata_message_t *message, const label_t *label)
{
    if (message->copied || (message->function->traits & STRATA_TRAIT_BUFFERED))
        return;
    const posting_t *posting = message->operation != NULL ? posting_of(message->operation) : NULL;
    if (posting == NULL &&
        (message->function->kind != STRATA_KIND_SENDRECV || !overlap_in_exchange()))
        return;
    uint64_t before = posting != NULL && posting->rehashed ? posting->hash : label->hash;
    if (label->call != 0 &&
        (!is_mapped(message) || hash_of(message, message->bytes, message->partitions) != before))
        report_changed_buffer(label);
}

static void sent(const strata_message_t *message, const void *field)
{
    label_t label;
    memcpy(&label, field, sizeof(label));
    if (label.follows)
        late_send(message, label.hash, hash_data(message->type, message->address, message->bytes));
    else
        look_again(message, &label);
}

static bool status_is_right(const strata_message_t *message, const strata_arrival_t *arrival,
                            const label_t *label)
{
    const MPI_Status *status = arrival->status;
    return !arrival->status_wanted || status == NULL || message->partitions > 0 ||
           (status->MPI_TAG == label->tag &&
            (label->rank == LABEL_NO_RANK || status->MPI_SOURCE == (int)label->rank) &&
            strata_status_bytes(status) == arrival->bytes);
}

typedef enum content {
    CONTENT_UNCHECKED,
    CONTENT_RIGHT,
    CONTENT_WRONG,
} content_t;

static STRATA_COLD content_t judge_mismatch(const strata_message_t *message,
                                            const strata_arrival_t *arrival, const label_t *label)
{
    bool padded = message->type != NULL && message->type->padded;
    if (padded == label->padded)
        return CONTENT_WRONG;
    /* One side has long doubles and the other bytes, so one hash has the padding in it. */
    strata_walk_t walk = {message->type, message->address, 0, arrival->bytes, false};
    return padded && message->partitions == 0 && hash_walk_raw(walk) == label->hash
               ? CONTENT_RIGHT
               : CONTENT_UNCHECKED;
}

static content_t judge_content(const strata_message_t *message, const strata_arrival_t *arrival,
                               label_t *label)
{
    bool can = label->call != 0 && can_hash(message) &&
               (message->partitions == 0 || (arrival->bytes == message->bytes && label->tag > 0));
    uint64_t hash = can ? hash_of(message, arrival->bytes, label->tag) : 0;
    if ((label->follows && !late_receive(message, label)) || !can)
        return CONTENT_UNCHECKED;
    return strata_likely(hash == label->hash) ? CONTENT_RIGHT
                                              : judge_mismatch(message, arrival, label);
}

static STRATA_COLD void report_faults(const strata_message_t *message,
                                      const strata_arrival_t *arrival, const label_t *label,
                                      content_t content)
{
    if (arrival->delivery == STRATA_DELIVERY_DAMAGED)
        report_damage(message, arrival);
    if (arrival->delivery == STRATA_DELIVERY_MENDED)
        report_mended(message, arrival, label);
    if (content == CONTENT_WRONG)
        report_corruption(message, arrival, label);
}

static void received(const strata_message_t *message, const strata_arrival_t *arrival)
{
    strata_arrival_t demoted;
    bool misdelivered = checksum.examiner != NULL && arrival->field != NULL &&
                        checksum.examiner->is_misdelivered(message);
    if (strata_unlikely(misdelivered)) {
        demoted = (strata_arrival_t){
            STRATA_DELIVERY_DAMAGED, .status = arrival->status,
            .bytes = arrival->status != NULL ? strata_status_bytes(arrival->status) : 0};
        arrival = &demoted;
    }
    label_t label = {0};
    content_t content = CONTENT_UNCHECKED;
    if (strata_likely(arrival->field != NULL)) {
        memcpy(&label, arrival->field, sizeof(label));
        content = judge_content(message, arrival, &label);
    }
    bool reported = false;
    if (checksum.examiner != NULL) {
        strata_verdict_t verdict = verdict_for(message, arrival, &label);
        verdict.checked = content != CONTENT_UNCHECKED;
        verdict.differs = content == CONTENT_WRONG;
        verdict.misdelivered = misdelivered;
        reported = checksum.examiner->received(message, arrival, &verdict);
    } else if (strata_unlikely(content != CONTENT_RIGHT ||
                               arrival->delivery != STRATA_DELIVERY_WHOLE)) {
        report_faults(message, arrival, &label, content);
    }
    if (content == CONTENT_RIGHT && !reported &&
        strata_unlikely(!status_is_right(message, arrival, &label) ||
                        !was_asked_for(message, &label)))
        report_status(message, arrival, &label);
    tally_add(&checksum.messages, content != CONTENT_UNCHECKED);
    if (message->operation != NULL || !message->copied)
        overlap_note_completed(message);
}

static void missed(void)
{
    tally_add(&checksum.messages, false);
}

static void dropped(const strata_message_t *message, const void *field)
{
    label_t label;
    memcpy(&label, field, sizeof(label));
    if (label.follows)
        late_discard(message, &label);
}

static int probe_hook(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error != MPI_SUCCESS || call->status == NULL || call->status_ignored)
        return error;
    const uint8_t *places = call->function->places;
    if (call->function->traits & STRATA_TRAIT_POLLS) {
        const int *found =
            STRATA_ARGUMENT_AS(const int *, call->arguments[places[STRATA_ROLE_FLAG] - 1]);
        if (found == NULL || !*found)
            return error;
    }
    int source = (int)call->arguments[places[STRATA_ROLE_RECEIVE_PEER] - 1];
    int tag = (int)call->arguments[places[STRATA_ROLE_RECEIVE_TAG] - 1];
    if (source != MPI_PROC_NULL &&
        ((source != MPI_ANY_SOURCE && call->status->MPI_SOURCE != source) ||
         (tag != MPI_ANY_TAG && call->status->MPI_TAG != tag)))
        report_probe(call, source, tag);
    return error;
}

/* What a tool below does to a send buffer during the call is not the program's doing. */
static void rehash(const strata_operation_t *operation, posting_t *posting)
{
    const strata_buffer_t *send = &operation->description.send;
    const strata_type_t *type = send->used ? checksum.datatypes->find(send->type) : NULL;
    posting->rehashed = type != NULL && can_walk(type);
    if (posting->rehashed)
        posting->hash = hash_data(type, send->address, send->bytes);
}

static unsigned events_for(const strata_signature_t *function)
{
    if (function->kind < STRATA_KIND_SEND || function->kind > STRATA_KIND_SENDRECV)
        return 0;
    if (function->kind != STRATA_KIND_RECEIVE)
        number_sender(function);
    if (function->mode == STRATA_MODE_BLOCKING)
        return 0;
    if (function->places[STRATA_ROLE_PARTITIONS] != 0)
        return STRATA_EVENT_CREATED | STRATA_EVENT_STARTING | STRATA_EVENT_RELEASED;
    unsigned events = STRATA_EVENT_CREATED;
    if (function->kind != STRATA_KIND_SEND)
        events |= STRATA_EVENT_STARTING;
    if (function->kind == STRATA_KIND_SEND && meddlers)
        events |= STRATA_EVENT_STARTED;
    return events;
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    (void)call;
    posting_t *posting = storage;
    if (event == STRATA_EVENT_CREATED)
        posting->site = checksum.callsites->current();
    else if (event == STRATA_EVENT_STARTING)
        posting->started = overlap_clock();
    else if (event == STRATA_EVENT_STARTED)
        rehash(operation, posting);
    if (operation->function->places[STRATA_ROLE_PARTITIONS] != 0)
        partitions_notify(event, operation, posting);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_PROBE)
        return probe_hook;
    return function->kind == STRATA_KIND_PARTITION ? partitions_hook_for(function)
                                                   : overlap_hook_for(function);
}

strata_status_t messages_open(strata_instance_t *self)
{
    static const strata_rider_t rider = {sizeof(rider), "checksum", sizeof(label_t), sending,
                                         sent,          received,   missed,          dropped};
    static const strata_observer_t observer = {.size = sizeof(observer),
                                               .hook_for = hook_for,
                                               .events_for = events_for,
                                               .notify = notify,
                                               .storage = sizeof(posting_t)};
    const strata_layer_info_t *layer = strata_layer_of(self);
    while ((layer = strata_layer_info(layer->position + 1)) != NULL)
        meddlers |= layer->entry >= 0;
    strata_status_t status = checksum.piggyback->ride(&rider);
    return status == STRATA_OK ? checksum.operations->observe(self, &observer, &posting_key)
                               : status;
}
