/* A hash table by serial number, with the oldest entries given up when there are too many. */
#include "ledger.h"

#include "flow.h"
#include "inquiry.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKETS = 4096,
    MOST_ENTRIES = 1 << 15, /* in each queue */
    MOST_BYTES = 256 << 20, /* of dispatches; the library holds thirty times that of their data */
};

static LIST_HEAD(, entry) buckets[BUCKETS];
static size_t dispatch_bytes;

/* Of messages that have not arrived, and of those that have. */
static struct queue {
    TAILQ_HEAD(, entry) entries;
    size_t count;
} queues[2] = {{TAILQ_HEAD_INITIALIZER(queues[0].entries), 0},
               {TAILQ_HEAD_INITIALIZER(queues[1].entries), 0}};

static void enqueue(entry_t *entry)
{
    TAILQ_INSERT_TAIL(&queues[entry->arrived].entries, entry, age);
    queues[entry->arrived].count++;
}

static void dequeue(entry_t *entry)
{
    TAILQ_REMOVE(&queues[entry->arrived].entries, entry, age);
    queues[entry->arrived].count--;
}

static void drop_dispatch(dispatch_t *dispatch)
{
    dispatch_bytes -= dispatch != NULL ? dispatch_size(dispatch) : 0;
    free(dispatch);
}

static void forget(entry_t *entry)
{
    dequeue(entry);
    LIST_REMOVE(entry, bucket);
    drop_dispatch(entry->early);
    drop_dispatch(entry->last);
    inquiry_close(entry->inquiry);
    free(entry->half.steps);
    free(entry);
}

entry_t *ledger_entry(uint64_t serial)
{
    size_t bucket = (serial + (serial >> SERIAL_BITS) * 0x9e3779b1U) % BUCKETS;
    entry_t *entry = LIST_FIRST(&buckets[bucket]);
    while (entry != NULL && entry->serial != serial)
        entry = LIST_NEXT(entry, bucket);
    if (entry == NULL && (entry = malloc(sizeof(*entry))) != NULL) {
        *entry = (entry_t){.serial = serial};
        LIST_INSERT_HEAD(&buckets[bucket], entry, bucket);
        enqueue(entry);
    }
    return entry;
}

entry_t *ledger_next_awaited(entry_t *entry)
{
    return entry != NULL ? TAILQ_NEXT(entry, age) : TAILQ_FIRST(&queues[0].entries);
}

static void count(const entry_t *entry)
{
    half_t sent = dispatch_half(entry->last);
    int64_t traced = link_bytes(&entry->half, &sent);
    flow_count(COUNT_MESSAGE_BYTES_TRACED, traced);
    flow_count(COUNT_VERIFIED, entry->right && traced == entry->last->intent.bytes);
    flow_count(COUNT_OVERFLOWS, sent.overflow || entry->half.overflow);
}

static void advance(entry_t *entry)
{
    if (entry->arrived && entry->last != NULL && entry_first(entry) != NULL) {
        count(entry);
        forget(entry);
        return;
    }
    struct queue *queue = &queues[entry->arrived];
    if (queue->count > MOST_ENTRIES || (dispatch_bytes > MOST_BYTES && queue->count > 1))
        forget(TAILQ_FIRST(&queue->entries));
}

static void note_arrival(entry_t *entry)
{
    dequeue(entry);
    entry->arrived = true;
    enqueue(entry);
}

void ledger_add_dispatch(const dispatch_t *dispatch)
{
    entry_t *entry = ledger_entry(dispatch->intent.serial);
    size_t size = dispatch_size(dispatch);
    dispatch_t *copy = entry != NULL ? malloc(size) : NULL;
    if (copy == NULL)
        return;
    dispatch_t **place = dispatch->has_half ? &entry->last : &entry->early;
    drop_dispatch(*place);
    *place = memcpy(copy, dispatch, size);
    dispatch_bytes += size;
    if (!entry->arrived && (entry->inquiry = inquiry_adopt(&dispatch->intent)) != NULL)
        note_arrival(entry);
    if (entry->inquiry != NULL)
        inquiry_review(entry->inquiry, entry);
    advance(entry);
}

half_t half_copy(const half_t *half)
{
    half_t copy = *half;
    copy.steps = half->count > 0 ? malloc(half->count * sizeof(step_t)) : NULL;
    if (copy.steps != NULL)
        memcpy(copy.steps, half->steps, half->count * sizeof(step_t));
    else
        copy.count = 0;
    return copy;
}

void ledger_add_arrival(uint64_t serial, const half_t *half, bool right)
{
    entry_t *entry = ledger_entry(serial);
    if (entry == NULL || entry->arrived)
        return;
    note_arrival(entry);
    entry->right = right;
    if (half != NULL)
        entry->half = half_copy(half);
    advance(entry);
}
