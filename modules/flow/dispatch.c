/* Gathers dispatches into letters. One that nobody may be waiting for stays until its letter is
 * full, so a stream of short messages costs few more. */
#include "dispatch.h"

#include "flow.h"
#include "ledger.h"
#include "letter.h"

#include <stdlib.h>
#include <string.h>

enum {
    OUTBOXES = 64,
    FULL = 3 << 10,            /* below the libraries' eager limits */
    WORTH_A_LETTER = 64 << 10, /* a message beside which one more costs nothing */
};

static letter_t outboxes[OUTBOXES];

static letter_t take(letter_t *outbox)
{
    letter_t letter = *outbox;
    *outbox = (letter_t){0};
    return letter;
}

static char *put(char *at, const void *bytes, size_t size)
{
    return size > 0 ? mempcpy(at, bytes, size) : at;
}

static void write_dispatch(letter_t *outbox, const consignment_t *consignment,
                           const digest_t *digests, const half_t *half)
{
    const strata_type_t *type = consignment->quarry.data.type;
    size_t shape_size = 0;
    const char *shape =
        type != NULL && !consignment->digests_apart ? shape_of(type, &shape_size) : NULL;
    dispatch_t dispatch = {.intent = consignment->intent,
                           .digests_size =
                               digests != NULL ? digests_size(consignment->intent.bytes) : 0,
                           .shape_size = (uint32_t)shape_size,
                           .step_count = (uint32_t)half->count,
                           .has_half = !consignment->half_due,
                           .whole = half->whole,
                           .overflow = half->overflow,
                           .digests_apart = consignment->digests_apart};
    char *at = letter_extend(outbox, dispatch_size(&dispatch));
    if (at == NULL)
        return;
    at = put(put(at, &dispatch, sizeof(dispatch)), shape, shape_size);
    put(put(at, digests, dispatch.digests_size), half->steps, half->count * sizeof(step_t));
    outbox->receiver = consignment->receiver;
}

/* It is empty, and still due, if this is not yet the time for it. */
static half_t find_half(consignment_t *consignment, occasion_t occasion)
{
    if (occasion == OCCASION_BEFORE)
        return (half_t){0};
    consignment->quarry.until = trace_mark();
    half_t half = half_of_send(&consignment->quarry);
    if (occasion == OCCASION_STARTED && !half.whole)
        return (half_t){0};
    consignment->half_due = false;
    return half;
}

void dispatch_send(consignment_t *consignment, occasion_t occasion)
{
    digest_t *digests =
        consignment->digests_due ? malloc(digests_size(consignment->intent.bytes)) : NULL;
    if (digests != NULL)
        digests_take(consignment->quarry.data, digests);
    consignment->digests_due = false;

    letter_t other = {0}, own = {0}, *outbox = &outboxes[consignment->receiver % OUTBOXES];
    pthread_mutex_lock(&flow.lock);
    half_t half = find_half(consignment, occasion);
    if (digests != NULL || !consignment->half_due) {
        if (outbox->receiver != consignment->receiver)
            other = take(outbox);
        write_dispatch(outbox, consignment, digests, &half);
        consignment->digests_apart = digests != NULL;
        if (digests != NULL || half.odd || consignment->intent.bytes >= WORTH_A_LETTER ||
            outbox->size >= FULL)
            own = take(outbox);
    }
    pthread_mutex_unlock(&flow.lock);
    letter_send(own, flow.checksum->mail);
    letter_send(other, flow.checksum->mail);
    free(digests);
}

void dispatch_flush(void)
{
    for (size_t i = 0; i < OUTBOXES; i++) {
        pthread_mutex_lock(&flow.lock);
        letter_t letter = take(&outboxes[i]);
        pthread_mutex_unlock(&flow.lock);
        letter_send(letter, flow.checksum->mail);
    }
}

void dispatch_receive(const void *dispatches, size_t size)
{
    for (size_t at = 0; at < size;) {
        const dispatch_t *dispatch = (const dispatch_t *)((const char *)dispatches + at);
        at += dispatch_size(dispatch);
        ledger_add_dispatch(dispatch);
    }
}
