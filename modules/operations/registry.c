/* Two hash indexes over a pool of records that are reused and never freed. */
#include "registry.h"

#include "lock.h"

#include <stdlib.h>

#define RECORD_OF(ring, member) ((record_t *)((char *)(ring)-offsetof(record_t, member)))

enum {
    FIRST_BUCKETS = 64
};

typedef struct bucket {
    ring_t by_value;    /* oldest first */
    ring_t by_variable; /* newest first, as a variable holds what was stored last */
} bucket_t;

size_t record_size = sizeof(record_t);

static atomic_flag lock = ATOMIC_FLAG_INIT;
static bucket_t *buckets;
static size_t bucket_count, record_count;
static record_t *spare;
static record_t *_Atomic newest;

static void ring_insert(ring_t *after, ring_t *ring)
{
    ring->previous = after;
    ring->next = after->next;
    after->next->previous = ring;
    after->next = ring;
}

static void ring_remove(ring_t *ring)
{
    ring->previous->next = ring->next;
    ring->next->previous = ring->previous;
}

static bucket_t *bucket_of(intptr_t value, const void *variable)
{
    uint64_t mixed = ((uint64_t)value + 31 * (uintptr_t)variable) * 0x9e3779b97f4a7c15U;
    return &buckets[(mixed >> 32) & (bucket_count - 1)];
}

static void link_record(record_t *record)
{
    const handle_t *handle = &record->handle;
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it cannot see that the mask bounds it */
    ring_insert(bucket_of(handle->value, NULL)->by_value.previous, &record->by_value);
    ring_insert(&bucket_of(handle->value, handle->variable)->by_variable, &record->by_variable);
}

static void unlink_record(record_t *record)
{
    ring_remove(&record->by_value);
    ring_remove(&record->by_variable);
}

/* Without memory for more buckets, the old ones still work. */
static void grow_index(void)
{
    bucket_t *old = buckets;
    size_t old_count = bucket_count, count = old_count == 0 ? FIRST_BUCKETS : 4 * old_count;
    bucket_t *fresh = malloc(count * sizeof(*fresh));
    if (fresh == NULL)
        return;
    for (size_t i = 0; i < count; i++) {
        fresh[i].by_value.next = fresh[i].by_value.previous = &fresh[i].by_value;
        fresh[i].by_variable.next = fresh[i].by_variable.previous = &fresh[i].by_variable;
    }
    buckets = fresh;
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        ring_t *head = &old[i].by_value;
        for (ring_t *ring = head->next, *next = NULL; ring != head; ring = next) {
            next = ring->next;
            link_record(RECORD_OF(ring, by_value));
        }
    }
    free(old);
}

static STRATA_COLD record_t *make_record(void)
{
    if (record_count >= bucket_count)
        grow_index();
    record_t *record = buckets != NULL ? calloc(1, record_size) : NULL;
    if (record != NULL) {
        record_count++;
        record->older = newest;
        newest = record;
    }
    return record;
}

static void drop(record_t *record)
{
    if (--record->users == 0) {
        record->next = spare;
        spare = record;
    }
}

static bool matches(const record_t *record, const handle_t *handle, bool claimed)
{
    return record->handle.value == handle->value && record->handle.space == handle->space &&
           record->claimed == claimed;
}

static record_t *find(const handle_t *handle, bool claimed)
{
    if (buckets == NULL)
        return NULL;
    ring_t *head = &bucket_of(handle->value, handle->variable)->by_variable;
    for (ring_t *ring = head->next; handle->variable != NULL && ring != head; ring = ring->next) {
        record_t *record = RECORD_OF(ring, by_variable);
        if (record->handle.variable == handle->variable && matches(record, handle, claimed))
            return record;
    }

    /* The program has copied the handle. The record moves to the end, so that claiming many equal
     * handles in a row does not pass the claimed ones again and again. */
    head = &bucket_of(handle->value, NULL)->by_value;
    for (ring_t *ring = head->next; ring != head; ring = ring->next) {
        record_t *record = RECORD_OF(ring, by_value);
        if (matches(record, handle, claimed)) {
            ring_remove(ring);
            ring_insert(head->previous, ring);
            return record;
        }
    }
    return NULL;
}

static record_t *claim(const handle_t *handle)
{
    record_t *record = find(handle, false);
    if (record != NULL)
        record->claimed = true;
    return record;
}

record_t *registry_new(void)
{
    lock_take(&lock);
    record_t *record = spare;
    if (record != NULL)
        spare = record->next;
    else
        record = make_record();
    lock_give(&lock);
    if (record != NULL) {
        record->users = 1;
        record->claimed = false;
    }
    return record;
}

void registry_add(record_t *record, handle_t handle)
{
    record->handle = handle;
    lock_take(&lock);
    link_record(record);
    lock_give(&lock);
}

void registry_discard(record_t *record)
{
    lock_take(&lock);
    drop(record);
    lock_give(&lock);
}

record_t *registry_claim(handle_t handle)
{
    lock_take(&lock);
    record_t *record = claim(&handle);
    lock_give(&lock);
    return record;
}

void registry_unclaim(record_t *record)
{
    registry_unclaim_each(&record, 1);
}

void registry_remove(record_t *record)
{
    lock_take(&lock);
    unlink_record(record);
    drop(record);
    lock_give(&lock);
}

void registry_rename(record_t *record, intptr_t value)
{
    lock_take(&lock);
    unlink_record(record);
    record->handle.value = value;
    link_record(record);
    lock_give(&lock);
}

int registry_claim_requests(const MPI_Request *requests, bool variables, int count,
                            record_t **records)
{
    int found = 0;
    lock_take(&lock);
    for (int i = 0; i < count; i++) {
        handle_t handle = {SPACE_REQUEST, (intptr_t)requests[i], variables ? &requests[i] : NULL};
        records[i] = requests[i] != MPI_REQUEST_NULL ? claim(&handle) : NULL;
        found += records[i] != NULL;
    }
    lock_give(&lock);
    return found;
}

void registry_unclaim_each(record_t *const *records, int count)
{
    lock_take(&lock);
    for (int i = 0; i < count; i++)
        if (records[i] != NULL)
            records[i]->claimed = false;
    lock_give(&lock);
}

record_t *registry_claim_all(handle_t window, const int *target)
{
    record_t *first = NULL;
    lock_take(&lock);
    ring_t *head = buckets != NULL ? &bucket_of(window.value, NULL)->by_value : NULL;
    for (ring_t *ring = head != NULL ? head->previous : NULL; ring != head; ring = ring->previous) {
        record_t *record = RECORD_OF(ring, by_value);
        if (matches(record, &window, false) &&
            (target == NULL || record->operation.description.target == *target)) {
            record->claimed = true;
            record->next = first;
            first = record;
        }
    }
    lock_give(&lock);
    return first;
}

record_t *registry_look(handle_t handle)
{
    lock_take(&lock);
    record_t *record = find(&handle, false);
    if (record == NULL)
        record = find(&handle, true);
    if (record != NULL)
        record->users++;
    lock_give(&lock);
    return record;
}

record_t *registry_peek(handle_t handle)
{
    record_t *found = NULL;
    lock_take(&lock);
    ring_t *head = buckets != NULL ? &bucket_of(handle.value, NULL)->by_value : NULL;
    for (ring_t *ring = head != NULL ? head->next : NULL; ring != head && !found;
         ring = ring->next) {
        record_t *record = RECORD_OF(ring, by_value);
        found = matches(record, &handle, record->claimed) ? record : NULL;
    }
    lock_give(&lock);
    return found;
}

void registry_each_pending(void (*visit)(const strata_operation_t *, void *), void *context)
{
    for (const record_t *record = newest; record != NULL; record = record->older)
        if (__atomic_load_n(&record->operation.active, __ATOMIC_ACQUIRE))
            visit(&record->operation, context);
}
