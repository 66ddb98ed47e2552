/* Keeps the one-sided operations of this origin until a synchronisation completes them. */
#include "flight.h"
#include "window.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <strata/clock.h>
#include <unistd.h>
#include <xxhash.h>

/* An operation whose origin buffers the library may still use. */
typedef struct transit {
    _Atomic(window_t *) window; /* whose list it is in, or NULL */
    struct transit *next, **link;
    const strata_operation_t *operation;
    bool sound;
    fetch_t *fetch;
} transit_t;

static size_t key;
static uint32_t node;

/* Processes under one running kernel read one monotonic clock. */
static uint32_t identify_node(void)
{
    char boot[64], space[64];
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t size = read(file, boot, sizeof(boot));
    ssize_t space_size = readlink("/proc/self/ns/time", space, sizeof(space));
    close(file);
    uint64_t seed = space_size > 0 ? XXH3_64bits(space, (size_t)space_size) : 0;
    return size > 0 ? (uint32_t)XXH3_64bits_withSeed(boot, (size_t)size, seed) | 1 : 0;
}

/* Only passive epochs are compared with other ranks' by their time. */
static uint64_t tick(window_t *window)
{
    uint64_t time = epoch_is_passive(window) ? strata_now_ns() : 0;
    return window->clock = time > window->clock ? time : window->clock + 1;
}

/* Such an access is complete at the target too, once the origin has its result. */
static bool awaits_result(const access_t *access)
{
    return access->fetches && access->end == ACCESS_OPEN;
}

static access_t access_for(window_t *window, const strata_call_t *call,
                           const strata_description_t *description)
{
    const strata_signature_t *function = call->function;
    const strata_basic_t *basic = check.datatypes->find(description->target_type)->basic;
    bool passive = epoch_is_passive(window), reads_only = description->op == MPI_NO_OP;
    access_t access = {
        .begin = tick(window),
        .end = ACCESS_OPEN,
        .site = strata_location_share(place_of_call(call).site->location),
        .source = function->kind == STRATA_KIND_PUT ? (uintptr_t)description->send.address : 0,
        .node = passive ? node : 0,
        .fence = passive ? 0 : window->fences,
        .origin = window->comm->rank,
        .target = description->target,
        .element = (uint16_t)(basic != NULL ? (int)basic->kind << 8 | basic->size : 0),
        .call = access_call(function),
        .op = (uint8_t)(reads_only ? 0 : operator_number(description->op)),
        .writes = function->kind != STRATA_KIND_GET && !reads_only,
        .atomic = function->kind >= STRATA_KIND_ACCUMULATE,
        .fetches = HAS(function, RECEIVE_BUFFER),
        .passive = passive,
        .exclusive = epoch_lock_on(window, description->target) == LOCKED_EXCLUSIVE};
    /* A Wait may complete it at any time. */
    if (access.fetches && HAS(function, REQUEST))
        access.end = access.begin;
    return access;
}

void accesses_note(window_t *window, const strata_call_t *call,
                   const strata_description_t *description, region_t *target)
{
    if (call->operation_count == 1)
        ((transit_t *)strata_operation_storage(call->operations[0], key))->sound = true;
    bool solid = region_is_solid(target);
    if (region_is_empty(target) || window->open.count == MOST_ACCESSES ||
        (!solid && !region_flatten(target)))
        return;
    access_t access = access_for(window, call, description);
    size_t before = window->open.count;
    for (size_t i = 0; i < (solid ? 1 : target->span_count); i++) {
        access.low = solid ? target->low : target->spans[i].low;
        access.high = solid ? target->high : target->spans[i].high;
        accesses_append(&window->open, &access, 1);
    }
    if (awaits_result(&access))
        window->open_reads += window->open.count - before;
}

void accesses_note_origin(window_t *window, const strata_call_t *call,
                          const strata_description_t *description, region_t *buffer, bool writes)
{
    if (window->fence_access.function == NULL || window->base == 0 || region_is_empty(buffer) ||
        buffer->low < window->base || buffer->high - window->base > (uintptr_t)window->own.size ||
        !region_flatten(buffer))
        return;
    access_t access = access_for(window, call, description);
    access.target = access.origin;
    access.writes = writes;
    access.atomic = false;
    for (size_t i = 0; i < buffer->span_count; i++) {
        access.low = buffer->spans[i].low - window->base;
        access.high = buffer->spans[i].high - window->base;
        exchange_keep_own(window, &access);
    }
}

static void unlist(transit_t *transit)
{
    *transit->link = transit->next;
    if (transit->next != NULL)
        transit->next->link = transit->link;
    transit->window = NULL;
}

void accesses_complete_locally(window_t *window, const strata_call_t *call, int target)
{
    for (transit_t *transit = window->transits, *next = NULL; transit != NULL; transit = next) {
        next = transit->next;
        if (target >= 0 && transit->operation->description.target != target)
            continue;
        flight_land(transit->operation, call, true);
        if (transit->fetch != NULL)
            fetch_note_synchronising(transit->fetch);
        unlist(transit);
    }
    uint64_t now = window->open_reads > 0 ? tick(window) : 0;
    for (size_t i = window->open.count, left = window->open_reads; left > 0;) {
        access_t *access = &window->open.items[--i];
        if (!awaits_result(access))
            continue;
        left--;
        if (target < 0 || access->target == target) {
            access->end = now;
            window->open_reads--;
        }
    }
}

accesses_t accesses_take(window_t *window, int target)
{
    accesses_t *open = &window->open, taken = {0};
    uint64_t now = open->count > 0 ? tick(window) : 0;
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        access_t *access = &open->items[i];
        if (target >= 0 && access->target != target) {
            open->items[kept++] = *access;
            continue;
        }
        access->end = access->end == ACCESS_OPEN ? now : access->end;
        accesses_append(&taken, access, 1);
    }
    open->count = kept;
    conflicts_report(&taken, window->comm, true);
    return taken;
}

void accesses_drop(window_t *window)
{
    while (window->transits != NULL) {
        flight_land(window->transits->operation, NULL, false);
        unlist(window->transits);
    }
    accesses_free(&window->open);
}

static void begin_transit(transit_t *transit, const strata_operation_t *operation)
{
    window_t *window = transit->sound ? window_find(operation->description.window) : NULL;
    if (window == NULL) {
        flight_land(operation, NULL, false);
        return;
    }
    transit->operation = operation;
    transit->fetch = fetch_begin(operation);
    pthread_mutex_lock(&window->lock);
    transit->next = window->transits;
    if (transit->next != NULL)
        transit->next->link = &transit->next;
    transit->link = &window->transits;
    window->transits = transit;
    transit->window = window;
    pthread_mutex_unlock(&window->lock);
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    transit_t *transit = storage;
    if (event == STRATA_EVENT_STARTED) {
        begin_transit(transit, operation);
        return;
    }
    window_t *window = transit->window;
    if (window != NULL) {
        pthread_mutex_lock(&window->lock);
        if (transit->window != NULL)
            unlist(transit);
        pthread_mutex_unlock(&window->lock);
    }
    if (transit->fetch != NULL)
        fetch_end(transit->fetch, operation, call);
}

static unsigned events_for(const strata_signature_t *function)
{
    return HAS(function, TARGET_TYPE) ? STRATA_EVENT_STARTED | STRATA_EVENT_COMPLETED : 0;
}

strata_status_t accesses_open(strata_instance_t *self)
{
    const strata_observer_t observer = {.size = sizeof(observer),
                                        .events_for = events_for,
                                        .notify = notify,
                                        .storage = sizeof(transit_t)};
    node = identify_node();
    return check.operations->observe(self, &observer, &key);
}
