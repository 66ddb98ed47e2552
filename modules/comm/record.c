/* Makes and releases records, and tells the observers. */
#include "record.h"

#include "library.h"
#include "world.h"

#include <stdalign.h>
#include <string.h>

typedef struct watcher {
    strata_comm_observer_t observer;
    size_t key;
} watcher_t;

static watcher_t *watchers;
static size_t watcher_count, record_size = sizeof(record_t);

strata_status_t record_observe(strata_instance_t *self, const strata_comm_observer_t *observer,
                               size_t *storage_key)
{
    watcher_t *more = realloc(watchers, (watcher_count + 1) * sizeof(*more));
    if (more == NULL)
        return strata_fail(self, NULL, "out of memory");
    watchers = more;
    watcher_t *watcher = &watchers[watcher_count++];
    *watcher = (watcher_t){.key = (record_size + alignof(max_align_t) - 1) & -alignof(max_align_t)};
    memcpy(&watcher->observer, observer,
           observer->size < sizeof(*observer) ? observer->size : sizeof(*observer));
    record_size = watcher->key + watcher->observer.storage;
    if (storage_key != NULL)
        *storage_key = watcher->key;
    return STRATA_OK;
}

static void destroy(record_t *record)
{
    group_release(record->local);
    group_release(record->peers);
    handle_table_destroy(&record->subgroups);
    free(record->neighbors);
    free(record);
}

static record_t *finish(record_t *record, MPI_Comm handle, bool complete)
{
    static _Atomic uint64_t serial;
    if (!complete || record->local == NULL || record->peers == NULL) {
        destroy(record);
        return NULL;
    }
    record->public.handle = handle;
    record->public.size = record->local->public.size;
    record->public.foreign = record->local->foreign || record->peers->foreign;
    record->public.local = &record->local->public;
    record->public.peers = &record->peers->public;
    record->holders = 1;
    record->serial = serial++;
    return record;
}

record_t *record_describe(MPI_Comm handle)
{
    record_t *record = calloc(1, record_size);
    if (record == NULL)
        return NULL;
    MPI_Group group = MPI_GROUP_NULL;
    int inter = 0, size = 0;
    if (library.Comm_group(handle, &group) != MPI_SUCCESS || group == MPI_GROUP_NULL)
        return finish(record, handle, false);
    library.Comm_size(handle, &size);
    record->local = world_translate(group, size);
    library.Comm_rank(handle, &record->public.rank);
    library.Comm_test_inter(handle, &inter);
    record->public.handle = handle;
    record->public.inter = inter;
    if (inter && library.Comm_remote_size(handle, &size) == MPI_SUCCESS &&
        library.Comm_remote_group(handle, &group) == MPI_SUCCESS)
        record->peers = world_translate(group, size);
    else if (!inter && record->local != NULL)
        record->peers = group_hold(record->local);
    return finish(record, handle, topology_describe(record));
}

record_t *record_duplicate(MPI_Comm handle, const record_t *original)
{
    record_t *record = calloc(1, record_size);
    if (record == NULL)
        return NULL;
    record->public.rank = original->public.rank;
    record->public.inter = original->public.inter;
    record->local = group_hold(original->local);
    record->peers = group_hold(original->peers);
    return finish(record, handle, topology_copy(record, original));
}

static void *storage_of(record_t *record, size_t watcher)
{
    return strata_comm_storage(&record->public, watchers[watcher].key);
}

void record_tell_created(record_t *record, const record_t *parent, strata_call_t *call)
{
    for (size_t i = 0; i < watcher_count; i++)
        if (watchers[i].observer.created != NULL)
            watchers[i].observer.created(&record->public, (const strata_comm_t *)parent, call,
                                         storage_of(record, i));
}

/* In the reverse order, since a module may rely on the storage of a provider that opened first. */
void record_tell_freed(record_t *record, strata_call_t *call)
{
    for (size_t i = watcher_count; i-- > 0;)
        if (watchers[i].observer.freed != NULL)
            watchers[i].observer.freed(&record->public, call, storage_of(record, i));
}

static STRATA_COLD void retire(record_t *record)
{
    for (size_t i = watcher_count; i-- > 0;)
        if (watchers[i].observer.released != NULL)
            watchers[i].observer.released(&record->public, storage_of(record, i));
    destroy(record);
}

void record_hold(const strata_comm_t *comm)
{
    record_t *record = (record_t *)comm;
    if (record != NULL && !record->permanent)
        atomic_fetch_add_explicit(&record->holders, 1, memory_order_relaxed);
}

void record_release(const strata_comm_t *comm)
{
    record_t *record = (record_t *)comm;
    if (record != NULL && !record->permanent &&
        atomic_fetch_sub_explicit(&record->holders, 1, memory_order_acq_rel) == 1)
        retire(record);
}
