/* The provider `handles`: the sizes of the datatypes that are known to be alive. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/handles.h>

enum {
    BUCKET_BITS = 10
};

/* Never freed, so that readers need no lock. One without a datatype waits for its bucket's next. */
typedef struct entry {
    _Atomic MPI_Datatype type;
    _Atomic MPI_Count size;
    struct entry *next;
} entry_t;

static entry_t *_Atomic buckets[1 << BUCKET_BITS];
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

static entry_t *_Atomic *bucket_of(MPI_Datatype type)
{
    return &buckets[(uint64_t)(uintptr_t)type * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

static entry_t *find(entry_t *entry, MPI_Datatype type)
{
    while (entry != NULL && entry->type != type)
        entry = entry->next;
    return entry;
}

static MPI_Count type_size(MPI_Datatype type)
{
    const entry_t *entry = type != MPI_DATATYPE_NULL ? find(*bucket_of(type), type) : NULL;
    if (entry == NULL)
        return -1;
    MPI_Count size = entry->size;
    return entry->type == type ? size : -1;
}

static void type_committed(MPI_Datatype type, MPI_Count size)
{
    entry_t *_Atomic *bucket = bucket_of(type);
    pthread_mutex_lock(&writing);
    entry_t *entry = find(*bucket, type);
    if (entry == NULL)
        entry = find(*bucket, MPI_DATATYPE_NULL);
    if (entry == NULL && (entry = malloc(sizeof(*entry))) != NULL) {
        atomic_init(&entry->type, MPI_DATATYPE_NULL);
        entry->next = *bucket;
        *bucket = entry;
    }
    if (entry != NULL) {
        entry->size = size;
        entry->type = type;
    }
    pthread_mutex_unlock(&writing);
}

static void type_freed(MPI_Datatype type)
{
    pthread_mutex_lock(&writing);
    entry_t *entry = find(*bucket_of(type), type);
    if (entry != NULL)
        entry->type = MPI_DATATYPE_NULL;
    pthread_mutex_unlock(&writing);
}

static strata_status_t handles_open(strata_instance_t *self, const void *config)
{
    static const strata_handles_t service = {type_size, type_committed, type_freed};
    (void)config;
    return strata_service_publish(self, "handles", STRATA_HANDLES_SIGNATURE, &service);
}

STRATA_MODULE(handles, .summary = "Keep what the process knows of its MPI handles.",
              .scope = STRATA_SCOPE_PROCESS, .flags = STRATA_MODULE_PROVIDER, .open = handles_open);
