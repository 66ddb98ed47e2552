/* Asks the rule about communicators, and keeps its answers until they may be stale. */
#include "choices.h"

#include "ledger.h"

#include <pthread.h>

_Static_assert(CHOICE_LIMIT == 1 << CHOICE_BITS, "a miss must not look like a choice");

/* A switch sees only the calls that reach it: another may get the one that frees a communicator,
 * or the one that is given the same handle next. So all of a process's switches form a ring. */
typedef struct peer {
    void (*forget)(handle_t handle);
    struct peer *next;
} peer_t;

#define PEER_SIGNATURE "peer_t 1"

_Atomic uint64_t choices_cache[SLOTS];

static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t generation; /* grows whenever something is forgotten */
static ledger_t objects;

static void forget(handle_t handle)
{
    pthread_mutex_lock(&writing);
    generation++;
    if (choice_cached(handle) < CHOICE_LIMIT)
        choices_cache[slot_of(handle)] = 0;
    pthread_mutex_unlock(&writing);
}

static peer_t ring = {forget, &ring};

void choices_forget(handle_t handle)
{
    const peer_t *peer = &ring;
    do {
        peer->forget(handle);
        peer = peer->next;
    } while (peer != &ring);
}

void choices_forget_all(void)
{
    pthread_mutex_lock(&writing);
    generation++;
    for (size_t i = 0; i < SLOTS; i++)
        atomic_store_explicit(&choices_cache[i], 0, memory_order_relaxed);
    pthread_mutex_unlock(&writing);
}

strata_status_t choices_open(strata_instance_t *self)
{
    const void *found;
    if (strata_service_subscribe(self, "switch-ring", PEER_SIGNATURE, &found) != STRATA_OK)
        return strata_service_publish(self, "switch-ring", PEER_SIGNATURE, &ring);
    peer_t *first = (peer_t *)found;
    ring.next = first->next;
    first->next = &ring;
    return STRATA_OK;
}

/* The rule and the library run outside the lock, so the answer may be stale when it arrives. */
static choice_t remember(handle_t handle, choice_t choice, uint64_t asked_in)
{
    pthread_mutex_lock(&writing);
    if (generation == asked_in)
        choices_cache[slot_of(handle)] = (uint64_t)handle << CHOICE_BITS | choice;
    pthread_mutex_unlock(&writing);
    return choice;
}

/* A question about a wrong handle would run the error handler, which is for the call itself to do.
 * These are the values that a library can refuse without looking at an object. */
static bool may_be_valid(MPI_Comm comm)
{
#ifdef MPICH_VERSION
    /* Two bits say how the object is stored, where 0 is invalid, and the next four its type. */
    const handle_t storage = 0xc0000000, type = 0x3c000000;
    if (sizeof(comm) == 4 &&
        ((HANDLE(comm) & storage) == 0 || (HANDLE(comm) & type) != (HANDLE(MPI_COMM_WORLD) & type)))
        return false;
#endif
    return comm != MPI_COMM_NULL && HANDLE(comm) != 0;
}

static bool describe(strata_switch_comm_t *comm, char name[MPI_MAX_OBJECT_NAME])
{
    int inter = 0, length;
    /* MPICH 5 returns success after the program's error handler, so the size is the evidence. */
    if (library.Comm_size(comm->handle, &comm->size) != MPI_SUCCESS || comm->size == 0)
        return false;
    library.Comm_rank(comm->handle, &comm->rank);
    library.Comm_test_inter(comm->handle, &inter);
    if (inter)
        library.Comm_remote_size(comm->handle, &comm->remote_size);
    library.Comm_get_name(comm->handle, name, &length);
    return true;
}

STRATA_COLD choice_t choice_ask_rule(MPI_Comm handle)
{
    uint64_t now = generation;
    if (rule.choose == NULL)
        return remember(HANDLE(handle), CHOICE_NONE, now);
    char name[MPI_MAX_OBJECT_NAME] = "";
    strata_switch_comm_t comm = {.handle = handle, .name = name};
    if (!library.started || !may_be_valid(handle) || !describe(&comm, name))
        return CHOICE_NONE;
    return remember(HANDLE(handle), choice_from_rule(rule.choose(&comm)), now);
}

choice_t choice_of_pair(MPI_Comm first, MPI_Comm second)
{
    choice_t choice = choice_of_comm(second);
    return choice != CHOICE_NONE ? choice : choice_of_comm(first);
}

/* The peer communicator of MPI_Intercomm_create may be garbage on all ranks but the leader. */
choice_t choice_of_bridge(MPI_Comm local, int leader, MPI_Comm peer)
{
    int rank = -1;
    if (rule.choose == NULL || !library.started || !may_be_valid(local))
        return CHOICE_NONE;
    library.Comm_rank(local, &rank);
    return rank == leader ? choice_of_pair(local, peer) : choice_of_comm(local);
}

choice_t choice_of_object(handle_t window_or_file)
{
    uint64_t now = generation, cached = choice_cached(window_or_file);
    if (cached < CHOICE_LIMIT)
        return (choice_t)cached;
    const entry_t *entry = ledger_peek(&objects, window_or_file, NULL);
    return remember(window_or_file, entry != NULL ? entry->choice : CHOICE_NONE, now);
}

entry_t *choices_object_freeing(handle_t window_or_file)
{
    return ledger_claim(&objects, window_or_file, NULL);
}

void choices_object_freed(handle_t window_or_file, entry_t *entry, bool gone)
{
    ledger_settle(&objects, entry, gone);
    choices_forget(window_or_file);
}

void choices_object_created(handle_t window_or_file, choice_t choice)
{
    /* The call that freed the handle's last object may have gone past this switch. */
    ledger_settle(&objects, ledger_claim(&objects, window_or_file, NULL), true);
    ledger_add(&objects, window_or_file, NULL, NULL, rule.by_value_only ? CHOICE_NONE : choice);
    choices_forget(window_or_file);
}
