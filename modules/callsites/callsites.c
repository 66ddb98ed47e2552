/* The provider `callsites`. It remembers whose code each return address is, and never which caller
 * led to an address, which may differ from call to call. */
#include "backtrace.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/callsites.h>
#include <strata/chain.h>

enum {
    BUCKET_BITS = 11,
    FIRST_DEPTH = 18, /* unwinding costs by the frame, and the application is seldom further */
    LAST_DEPTH = 1024,
};

/* Never freed or changed, so that readers need no lock. */
typedef struct entry {
    strata_site_t site;
    strata_owner_t owner;
    const struct entry *next;
} entry_t;

static const entry_t nowhere = {.owner = STRATA_OWNER_TOOL};
static const entry_t *_Atomic buckets[1 << BUCKET_BITS];
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static uint32_t entry_count;

static const entry_t *find(const entry_t *entry, const void *address)
{
    while (entry != NULL && entry->site.address != address)
        entry = entry->next;
    return entry;
}

static STRATA_COLD const entry_t *add(const entry_t *_Atomic *bucket, const void *address)
{
    entry_t *entry = calloc(1, sizeof(*entry));
    if (entry == NULL)
        return &nowhere;
    /* Outside our lock, since it may take the loader's, under which a constructor may call MPI. */
    entry->owner = strata_locate((const char *)address - 1, &entry->site.location);
    entry->site.address = address;

    pthread_mutex_lock(&adding);
    const entry_t *rival = find(*bucket, address);
    if (rival == NULL) {
        entry->site.number = ++entry_count;
        entry->next = *bucket;
        *bucket = entry;
    }
    pthread_mutex_unlock(&adding);
    if (rival == NULL)
        return entry;
    free(entry);
    return rival;
}

static const entry_t *classify(const void *address)
{
    if (address == NULL)
        return &nowhere;
    const entry_t *_Atomic *bucket =
        &buckets[(uint64_t)(uintptr_t)address * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
    const entry_t *entry = find(*bucket, address);
    return entry != NULL ? entry : add(bucket, address);
}

/* NULL if the application may be further than `depth` frames away. */
static const entry_t *search_stack(int depth)
{
    void *frames[depth];
    int count = backtrace_take(frames, depth);
    for (int i = 0; i < count; i++) {
        const entry_t *entry = classify(frames[i]);
        if (entry->owner == STRATA_OWNER_APPLICATION)
            return entry;
    }
    return count < depth || depth >= LAST_DEPTH ? &nowhere : NULL;
}

static const strata_site_t *current(void)
{
    const entry_t *entry = classify(strata_caller.address);
    /* Code in no binary was compiled at run time: it is the program's, and cannot be unwound. */
    if (entry == &nowhere || entry->owner == STRATA_OWNER_APPLICATION ||
        entry->owner == STRATA_OWNER_UNKNOWN)
        return &entry->site;
    entry = NULL;
    for (int depth = FIRST_DEPTH; entry == NULL; depth *= 4)
        entry = search_stack(depth);
    return &entry->site;
}

static const strata_site_t *at(const void *address)
{
    const entry_t *entry = classify(address);
    bool own = entry->owner == STRATA_OWNER_APPLICATION || entry->owner == STRATA_OWNER_UNKNOWN;
    return own ? &entry->site : NULL;
}

static strata_status_t callsites_open(strata_instance_t *self, const void *config)
{
    static const strata_callsites_t service = {current, at, backtrace_take};
    (void)config;
    strata_caller_enable();
    return strata_service_publish(self, "callsites", STRATA_CALLSITES_SIGNATURE, &service);
}

STRATA_MODULE(callsites, .summary = "Find the line of the application that made each call.",
              .scope = STRATA_SCOPE_PROCESS, .flags = STRATA_MODULE_PROVIDER,
              .open = callsites_open);
