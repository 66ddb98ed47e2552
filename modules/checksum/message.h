/* The check of point-to-point messages: what a sender says of each, and what its parts share. */
#ifndef CHECKSUM_MESSAGE_H
#define CHECKSUM_MESSAGE_H

#include "checksum.h"

#pragma GCC visibility push(hidden)

/* The field in the header. With `piggyback`'s own eight bytes it fills half a cache line. */
typedef struct label {
    uint64_t hash; /* or, if it `follows`, what late_promise gave */
    strata_shared_location_t site;
    int32_t tag;        /* of a partitioned message, which has no wildcard: its partitions */
    uint32_t rank : 23; /* the sender's in the communicator, or LABEL_NO_RANK */
    uint32_t call : 7;  /* for sender_name; 0 if the sender could not hash the data */
    uint32_t padded : 1;
    uint32_t follows : 1;
} label_t;

enum {
    LABEL_NO_RANK = (1 << 23) - 1,
    LABEL_CALLS = 1 << 7,
    LATE_BYTES = 128 << 10, /* from here on a hash costs more than a second message */
};

/* The module's storage in a message's operation. */
typedef struct posting {
    const strata_site_t *site;
    uint64_t started; /* of a receive, by overlap_clock */
    uint64_t hash;    /* of a send's buffer when its call returned, if `rehashed` */
    bool rehashed;

    /* Of a partitioned message. */
    const strata_type_t *type;   /* held */
    _Atomic uint64_t partitions; /* the sum of the hashes of those that are ready */
    _Atomic(char *) early; /* a byte for each, 1 if the program was told of it; then their data */
} posting_t;

extern size_t posting_key;

/* The function that has this number in labels, which is the same on all ranks; or NULL. */
const char *sender_name(unsigned call);

/* ---- message_report.c ---- */

void report_damage(const strata_message_t *message, const strata_arrival_t *arrival);
void report_mended(const strata_message_t *message, const strata_arrival_t *arrival,
                   const label_t *label);
void report_corruption(const strata_message_t *message, const strata_arrival_t *arrival,
                       const label_t *label);
void report_status(const strata_message_t *message, const strata_arrival_t *arrival,
                   const label_t *label);

/* For an examiner: all but what the hashes say. */
strata_verdict_t verdict_for(const strata_message_t *message, const strata_arrival_t *arrival,
                             const label_t *label);

void report_probe(const strata_call_t *call, int source, int tag);

/* By the sender, for whatever its receivers have found or will find. */
void report_changed_buffer(const label_t *label);

/* ---- message_late.c ---- */

/* Whether the send's hash should follow it; if so, `*promise` goes into the label. */
bool late_promise(const strata_message_t *message, uint64_t *promise);
void late_send(const strata_message_t *message, uint64_t promise, uint64_t hash);

/* Puts the hash in the label. False if it cannot be had. */
bool late_receive(const strata_message_t *message, label_t *label);
void late_discard(const strata_message_t *message, const label_t *label);

/* ---- message_overlap.c ---- */

/* Counts the receives that have completed. */
uint64_t overlap_clock(void);
void overlap_note_completed(const strata_message_t *message);

/* Whether another receive, into some of the same bytes, was pending at the same time. */
bool overlap_explains(const strata_message_t *message);

/* Whether the two sides of this thread's latest MPI_Sendrecv were the same memory. */
bool overlap_in_exchange(void);
strata_call_hook_t overlap_hook_for(const strata_signature_t *function);

/* ---- message_partitions.c ---- */

strata_call_hook_t partitions_hook_for(const strata_signature_t *function);
void partitions_notify(strata_event_t event, const strata_operation_t *operation,
                       posting_t *posting);

/* The sum of the hashes of the sender's partitions, which need not be the receiver's. */
uint64_t partitions_hash(const strata_message_t *message, int partitions);

#pragma GCC visibility pop

static inline posting_t *posting_of(const strata_operation_t *operation)
{
    return strata_operation_storage(operation, posting_key);
}

static inline const strata_site_t *site_of(const strata_message_t *message)
{
    return message->operation != NULL ? posting_of(message->operation)->site
                                      : checksum.callsites->current();
}

static inline bool was_asked_for(const strata_message_t *message, const label_t *label)
{
    return message->partitions > 0 ||
           ((message->tag == MPI_ANY_TAG || message->tag == label->tag) &&
            (message->peer == MPI_ANY_SOURCE || label->rank == LABEL_NO_RANK ||
             message->peer == (int)label->rank));
}

/* The program may have sized its buffer by the library's idea of the type. */
static inline bool can_walk(const strata_type_t *type)
{
    return type == NULL || !type->disputed;
}

#endif
