/* Recognises damage that the program has done itself, by using one buffer for two messages at once.
 * Buffers with gaps may interleave, so they overlap for certain only if they start together. */
#include "message.h"

enum {
    RECENT = 256
};

typedef struct extent {
    uintptr_t start, end;
} extent_t;

/* Threads may overwrite an entry that another is reading, which can only change a blame. */
static struct {
    _Atomic uintptr_t start, end;
} recent[RECENT];
static _Atomic uint64_t completions;
static STRATA_THREAD_LOCAL bool exchange_overlapped;

static extent_t extent_of(const strata_type_t *type, const void *address, MPI_Count bytes)
{
    char *start;
    if (type == NULL || bytes <= 0)
        return (extent_t){0, 0};
    if (strata_type_span(type, address, bytes <= type->size ? 1 : 2, &start))
        return (extent_t){(uintptr_t)start, (uintptr_t)start + (uintptr_t)bytes};
    return (extent_t){(uintptr_t)start, (uintptr_t)start + 1};
}

static extent_t extent_of_buffer(const strata_buffer_t *buffer)
{
    const strata_type_t *type = buffer->used ? checksum.datatypes->find(buffer->type) : NULL;
    return extent_of(type, buffer->address,
                     type != NULL ? buffer->blocks * buffer->count * type->size : 0);
}

static bool meet(extent_t a, extent_t b)
{
    return a.start < b.end && b.start < a.end;
}

uint64_t overlap_clock(void)
{
    return atomic_load_explicit(&completions, memory_order_relaxed);
}

void overlap_note_completed(const strata_message_t *message)
{
    extent_t extent = extent_of(message->type, message->address, message->bytes);
    uint64_t number = overlap_clock();
    atomic_store_explicit(&completions, number + 1, memory_order_relaxed);
    atomic_store_explicit(&recent[number % RECENT].start, extent.start, memory_order_relaxed);
    atomic_store_explicit(&recent[number % RECENT].end, extent.end, memory_order_relaxed);
}

typedef struct search {
    const strata_operation_t *self;
    extent_t extent;
    bool found;
} search_t;

static void visit(const strata_operation_t *operation, void *context)
{
    search_t *search = context;
    if (operation != search->self)
        search->found |= meet(search->extent, extent_of_buffer(&operation->description.receive));
}

bool overlap_explains(const strata_message_t *message)
{
    /* A copy is checked as soon as it has been unloaded. */
    if (message->copied)
        return false;
    search_t search = {message->operation,
                       extent_of(message->type, message->address, message->bytes), false};
    checksum.operations->each_pending(visit, &search);

    uint64_t now = overlap_clock();
    uint64_t since = message->operation != NULL ? posting_of(message->operation)->started : now;
    for (uint64_t i = now - since > RECENT ? now - RECENT : since; i < now; i++)
        search.found |=
            meet(search.extent, (extent_t){recent[i % RECENT].start, recent[i % RECENT].end});
    return search.found;
}

bool overlap_in_exchange(void)
{
    return exchange_overlapped;
}

static int exchange_hook(strata_call_t *call, const strata_link_t *next)
{
    const strata_description_t *description = checksum.operations->describe(call);
    exchange_overlapped =
        meet(extent_of_buffer(&description->send), extent_of_buffer(&description->receive));
    return strata_call_proceed(call, next);
}

strata_call_hook_t overlap_hook_for(const strata_signature_t *function)
{
    const uint8_t *places = function->places;
    return function->kind == STRATA_KIND_SENDRECV && function->mode == STRATA_MODE_BLOCKING &&
                   places[STRATA_ROLE_SEND_BUFFER] != places[STRATA_ROLE_RECEIVE_BUFFER]
               ? exchange_hook
               : NULL;
}
