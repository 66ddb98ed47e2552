/* Keeps the tables of handles in step with the library. The lock is never held across a call of MPI
 * or of an observer. */
#include "registry.h"

#include "identity.h"
#include "library.h"

#include <pthread.h>

static handle_table_t tables[SPACES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int keyval = MPI_KEYVAL_INVALID; /* valid while the library is up */

record_t *registry_get(space_t space, uint64_t key)
{
    return handle_table_get(&tables[space], key);
}

/* Puts `record` if the key stands for `*expected`, or if that is NULL. */
static bool exchange(space_t space, uint64_t key, const record_t *const *expected, record_t *record)
{
    pthread_mutex_lock(&lock);
    record_t *old = registry_get(space, key);
    bool put = (expected == NULL || old == *expected) && (old != NULL || record != NULL) &&
               handle_table_put(&tables[space], key, record);
    if (put)
        record_hold((strata_comm_t *)record);
    pthread_mutex_unlock(&lock);
    if (put)
        record_release((strata_comm_t *)old);
    return put;
}

void registry_put(space_t space, uint64_t key, record_t *record)
{
    exchange(space, key, NULL, record);
}

void registry_remove(space_t space, uint64_t key, const record_t *record)
{
    exchange(space, key, &record, NULL);
}

/* The library calls it before it uses the handle again, also after a free that we did not see. */
static int on_delete(MPI_Comm handle, int key, void *value, void *context)
{
    (void)key, (void)value, (void)context;
    pthread_mutex_lock(&lock);
    const record_t *record = registry_get(SPACE_COMM, HANDLE_KEY(handle));
    bool unseen = record != NULL && !record->permanent && !record->freeing;
    pthread_mutex_unlock(&lock);
    if (unseen)
        registry_remove(SPACE_COMM, HANDLE_KEY(handle), record);
    return MPI_SUCCESS;
}

/* This is what watches the result of MPI_Comm_idup, which nobody may touch at first. */
static int always_copy(MPI_Comm handle, int key, void *context, void *value, void *copy,
                       int *copied)
{
    (void)handle, (void)key, (void)context;
    *(void **)copy = value;
    *copied = 1;
    return MPI_SUCCESS;
}

void registry_watch(MPI_Comm handle)
{
    int key = keyval, watched = 0;
    void *value = NULL;
    if (key != MPI_KEYVAL_INVALID &&
        library.Comm_get_attr(handle, key, &value, &watched) == MPI_SUCCESS && !watched)
        library.Comm_set_attr(handle, key, NULL);
}

void registry_start(void)
{
    int key = MPI_KEYVAL_INVALID;
    library.Comm_create_keyval(always_copy, on_delete, &key, NULL);
    keyval = key;
}

void registry_stop(void)
{
    int key = atomic_exchange(&keyval, MPI_KEYVAL_INVALID);
    if (key != MPI_KEYVAL_INVALID)
        library.Comm_free_keyval(&key);
}

void registry_clear(void)
{
    for (space_t space = 0; space < SPACES; space++) {
        const handle_slots_t *slots = tables[space].slots;
        for (size_t i = 0; slots != NULL && i <= slots->mask; i++)
            registry_put(space, slots->items[i].key, NULL);
    }
}

static STRATA_COLD const strata_comm_t *adopt(MPI_Comm handle)
{
    if (handle == MPI_COMM_NULL || handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF ||
        keyval == MPI_KEYVAL_INVALID || !handle_is_plausible((uintptr_t)handle, HANDLE_COMM))
        return NULL;
    record_t *record = record_describe(handle);
    if (record == NULL)
        return NULL;
    identity_assign(record, ORIGIN_UNSEEN, NULL, 0);
    /* Before other threads can find it. If one of them is faster, this one is released again. */
    record_tell_created(record, NULL, NULL);
    if (exchange(SPACE_COMM, HANDLE_KEY(handle), &(const record_t *){NULL}, record))
        registry_watch(handle);
    record_release(&record->public);
    return (strata_comm_t *)registry_get(SPACE_COMM, HANDLE_KEY(handle));
}

const strata_comm_t *registry_learn(MPI_Comm handle)
{
    const record_t *record = registry_get(SPACE_COMM, HANDLE_KEY(handle));
    return record != NULL ? &record->public : adopt(handle);
}

static STRATA_COLD const strata_comm_t *adopt_if_half_blind(MPI_Comm handle)
{
    return chain_has_stacks() ? adopt(handle) : NULL;
}

const strata_comm_t *registry_find(MPI_Comm handle)
{
    const record_t *record = registry_get(SPACE_COMM, HANDLE_KEY(handle));
    return record != NULL ? &record->public : adopt_if_half_blind(handle);
}

const strata_comm_t *registry_of_window(MPI_Win window)
{
    return (strata_comm_t *)registry_get(SPACE_WINDOW, HANDLE_KEY(window));
}

const strata_comm_t *registry_of_file(MPI_File file)
{
    return (strata_comm_t *)registry_get(SPACE_FILE, HANDLE_KEY(file));
}

static int by_identity(const void *left, const void *right)
{
    const record_t *a = *(const record_t *const *)left, *b = *(const record_t *const *)right;
    if (a->public.identity != b->public.identity)
        return a->public.identity < b->public.identity ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void registry_each(void (*visit)(const strata_comm_t *comm, void *context), void *context)
{
    pthread_mutex_lock(&lock);
    const handle_slots_t *slots = tables[SPACE_COMM].slots;
    void **records = slots != NULL ? calloc(slots->used, sizeof(*records)) : NULL;
    size_t count = 0;
    for (size_t i = 0; records != NULL && i <= slots->mask; i++)
        if (slots->items[i].value != NULL)
            record_hold(records[count++] = slots->items[i].value);
    pthread_mutex_unlock(&lock);

    if (count > 0)
        qsort(records, count, sizeof(*records), by_identity);
    for (size_t i = 0; i < count; i++) {
        visit(records[i], context);
        record_release(records[i]);
    }
    free(records);
}
