/* Finds buffers that two operations use at once, and send buffers that change before completion. */
#include "flight.h"

#include "claims.h"

#include <pthread.h>
#include <stdatomic.h>
#include <xxhash.h>

enum {
    CHUNK = 4096,
    UNMAPPABLE = 64 << 10, /* allocators give blocks of this size back to the kernel */
};

typedef struct flight {
    claim_t read, written;
    bool airborne;
    bool hashed;
    _Atomic bool contested; /* an overlap has been reported, which explains any change */
    uint64_t hash;
} flight_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static claim_t *reads, *writes;
static _Atomic size_t airborne;
static size_t key;
static MPI_Count watched;

static flight_t *flight_of(const strata_operation_t *operation)
{
    return strata_operation_storage(operation, key);
}

static uint64_t hash_part(const part_t *part, MPI_Count bytes, uint64_t hash)
{
    if (part->type == NULL)
        return XXH3_64bits_withSeed((const void *)part->address, (size_t)bytes, hash);
    char chunk[CHUNK];
    strata_walk_t walk = {.type = part->type, .buffer = (const void *)part->address, .end = bytes};
    for (MPI_Count size; (size = check.datatypes->pack(&walk, chunk, CHUNK)) > 0;)
        hash = XXH3_64bits_withSeed(chunk, (size_t)size, hash);
    return hash;
}

/* False if the memory is a device's, or gone. */
static bool hash_region(const region_t *region, uint64_t *hash)
{
    memory_state_t (*state)(uintptr_t) = region->bytes >= UNMAPPABLE ? memory_probe : memory_state;
    if (region_is_empty(region) || watched == 0 || state(region->low) != MEMORY_READABLE ||
        state(region->high - 1) != MEMORY_READABLE)
        return false;
    *hash = 0;
    MPI_Count left = watched;
    for (int i = 0; i < region->count && left > 0; i++) {
        const part_t *part = region_part(region, i);
        MPI_Count bytes = part->count * (part->type != NULL ? part->type->size : 1);
        *hash = hash_part(part, bytes < left ? bytes : left, *hash);
        left -= bytes;
    }
    return true;
}

static bool is_surely_pending(const claim_t *claim)
{
    return !__atomic_load_n(&claim->operation->cancelling, __ATOMIC_RELAXED) &&
           !request_is_in_doubt(claim->operation, false);
}

static STRATA_COLD void report_overlap(place_t place, const claim_t *claim, bool claim_writes,
                                       const claim_t *other, bool other_writes)
{
    /* Programs that do not care for the data use one buffer for all of it. */
    bool sink = regions_are_equal(&claim->region, &other->region);
    fault_report(&(fault_t){.kind = "buffer-race",
                            .severity = sink ? STRATA_WARNING : STRATA_ERROR,
                            .key = sink ? "same-buffer" : "overlap",
                            .place = place,
                            .other = place_of_operation(other->operation)},
                 "%s %s %s that a pending %s %s", place.function->name,
                 claim_writes ? "writes to" : "reads", sink ? "the very buffer" : "bytes",
                 other->operation->function->name, other_writes ? "may write" : "may read");
}

/* With the lock. `operation` is NULL if the call is blocking. Returns whether all is clear. */
static bool check_claims(const strata_call_t *call, const strata_operation_t *operation,
                         claim_t *read, claim_t *written)
{
    const claim_t *found[3] = {NULL, NULL, NULL};
    if (!region_is_empty(&written->region)) {
        found[0] = claims_find(writes, written, is_surely_pending);
        found[1] = claims_find(reads, written, is_surely_pending);
    }
    if (!region_is_empty(&read->region))
        found[2] = claims_find(writes, read, is_surely_pending);
    for (int i = 0; i < 3; i++) {
        if (strata_likely(found[i] == NULL))
            continue;
        report_overlap(operation != NULL ? place_of_operation(operation) : place_of_call(call),
                       i < 2 ? written : read, i < 2, found[i], i != 1);
        flight_of(found[i]->operation)->contested = true;
    }
    return found[0] == NULL && found[1] == NULL && found[2] == NULL;
}

static void take_region(claim_t *claim, region_t *region, const strata_operation_t *operation)
{
    claim->region = *region;
    claim->operation = operation;
    claim->width = 0;
    claim->period = region_period(region, &claim->width);
    *region = (region_t){0};
}

void flight_board(const strata_call_t *call, region_t *read, region_t *written)
{
    const strata_signature_t *function = call->function;
    if (function->mode == STRATA_MODE_BLOCKING) {
        if (atomic_load_explicit(&airborne, memory_order_relaxed) == 0)
            return;
        claim_t reading, writing;
        take_region(&reading, read, NULL);
        take_region(&writing, written, NULL);
        pthread_mutex_lock(&lock);
        check_claims(call, NULL, &reading, &writing);
        pthread_mutex_unlock(&lock);
        *read = reading.region;
        *written = writing.region;
    } else if (call->operation_count == 1 && !HAS(function, PARTITIONS)) {
        /* Partitions are the program's to fill, and to read, while their operation is active. */
        const strata_operation_t *operation = call->operations[0];
        take_region(&flight_of(operation)->read, read, operation);
        take_region(&flight_of(operation)->written, written, operation);
    }
}

static void take_off(flight_t *flight, const strata_operation_t *operation,
                     const strata_call_t *call)
{
    bool reads_any = !region_is_empty(&flight->read.region);
    bool writes_any = !region_is_empty(&flight->written.region);
    if (!reads_any && !writes_any)
        return;
    flight->hashed = reads_any && hash_region(&flight->read.region, &flight->hash);
    pthread_mutex_lock(&lock);
    flight->contested = !check_claims(call, operation, &flight->read, &flight->written);
    if (reads_any)
        claims_insert(&reads, &flight->read);
    if (writes_any)
        claims_insert(&writes, &flight->written);
    flight->airborne = true;
    atomic_store_explicit(&airborne, airborne + 1, memory_order_relaxed);
    pthread_mutex_unlock(&lock);
}

void flight_land(const strata_operation_t *operation, const strata_call_t *call, bool compare)
{
    flight_t *flight = flight_of(operation);
    pthread_mutex_lock(&lock);
    bool landed = flight->airborne;
    if (landed && !region_is_empty(&flight->read.region))
        claims_remove(&reads, &flight->read);
    if (landed && !region_is_empty(&flight->written.region))
        claims_remove(&writes, &flight->written);
    flight->airborne = false;
    atomic_store_explicit(&airborne, airborne - landed, memory_order_relaxed);
    pthread_mutex_unlock(&lock);

    uint64_t hash = 0;
    if (landed && compare && flight->hashed && !flight->contested &&
        !request_is_in_doubt(operation, true) && hash_region(&flight->read.region, &hash) &&
        hash != flight->hash)
        fault_report(&(fault_t){.kind = "buffer-race",
                                .severity = STRATA_ERROR,
                                .key = "changed",
                                .place = place_of_operation(operation),
                                .other = place_of_call(call)},
                     "the %s buffer of %s was changed before %s completed the operation",
                     HAS(operation->function, WINDOW) ? "origin" : "send",
                     operation->function->name, call->function->name);
}

bool flight_is_contested(const strata_operation_t *operation)
{
    return flight_of(operation)->contested;
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    flight_t *flight = storage;
    if (event == STRATA_EVENT_STARTED) {
        take_off(flight, operation, call);
    } else if (event == STRATA_EVENT_COMPLETED) {
        flight_land(operation, call, operation->outcome == STRATA_OUTCOME_DONE);
    } else {
        region_free(&flight->read.region);
        region_free(&flight->written.region);
    }
}

static unsigned events_for(const strata_signature_t *function)
{
    bool has_buffer = HAS(function, SEND_BUFFER) || HAS(function, RECEIVE_BUFFER);
    return has_buffer && function->mode != STRATA_MODE_BLOCKING
               ? STRATA_EVENT_STARTED | STRATA_EVENT_COMPLETED | STRATA_EVENT_RELEASED
               : 0;
}

strata_status_t flights_open(strata_instance_t *self, uint64_t watched_bytes)
{
    const strata_observer_t observer = {.size = sizeof(observer),
                                        .events_for = events_for,
                                        .notify = notify,
                                        .storage = sizeof(flight_t)};
    watched = watched_bytes < INT64_MAX ? (MPI_Count)watched_bytes : INT64_MAX;
    return check.operations->observe(self, &observer, &key);
}
