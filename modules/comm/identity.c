/* An identity is a hash of the origin, the members, and how often the same was made before. */
#include "identity.h"

#include <pthread.h>
#include <strata/hash.h>

static handle_table_t parentless;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Equal in both groups. Worlds number their ranks each by itself, so they share only the sizes. */
static uint64_t fingerprint(const record_t *record)
{
    if (record->public.foreign)
        return strata_mix(0, (uint64_t)record->local->public.size) +
               strata_mix(0, (uint64_t)record->peers->public.size);
    return record->local->hash + record->peers->hash;
}

static uint64_t count_one_more(handle_table_t *counts, uint64_t key)
{
    pthread_mutex_lock(&lock);
    uintptr_t count = (uintptr_t)handle_table_get(counts, key) + 1;
    handle_table_put(counts, key, (void *)count);
    pthread_mutex_unlock(&lock);
    return count;
}

void identity_assign(record_t *record, origin_t origin, record_t *parent, uint64_t detail)
{
    bool inherits = origin == ORIGIN_PARENT || origin == ORIGIN_SUBGROUP;
    if (inherits && parent == NULL) {
        origin = ORIGIN_UNSEEN;
        inherits = false;
        detail = 0;
    }
    uint64_t identity = strata_mix(strata_mix(origin, detail), fingerprint(record));
    bool unique = origin != ORIGIN_UNSEEN;
    if (inherits) {
        identity = strata_mix(identity, parent->public.identity);
        unique = parent->public.unique;
    }

    /* Groups of other worlds that look alike from here may each have met us only once. */
    if (record->public.foreign && origin != ORIGIN_PARENT)
        unique = false;
    else if (origin == ORIGIN_SUBGROUP)
        identity = strata_mix(identity, count_one_more(&parent->subgroups, identity));
    else if (origin == ORIGIN_TAG || origin == ORIGIN_JOINED)
        identity = strata_mix(identity, count_one_more(&parentless, identity));
    record->public.identity = identity != 0 ? identity : 1;
    record->public.unique = unique;
}

uint64_t identity_of_text(const char *text)
{
    uint64_t hash = 0;
    while (text != NULL && *text != '\0')
        hash = strata_mix(hash, (unsigned char)*text++);
    return hash;
}
