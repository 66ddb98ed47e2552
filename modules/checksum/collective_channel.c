/* The parcels in flight, and the agreement that there are no more. */
#include "collective_channel.h"

#include "checksum.h"
#include "modules/twin_ranks.h"

#include <stdlib.h>
#include <strata/chain.h>
#include <strata/stack.h>
#include <string.h>
#include <sys/param.h>

enum {
    WINDOW = 64
};

#define CHANNEL_CALLS(X) X(Get_count) X(Iallreduce) X(Iprobe) X(Irecv) X(Isend) X(Test) X(Testsome)

static struct {
#define MEMBER(name) __typeof__(PMPI_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CHANNEL_CALLS(MEMBER)
#undef MEMBER
} mpi;

typedef struct transfer {
    parcel_t *parcel;
    void *sender; /* NULL if it is a receive */
} transfer_t;

/* Two arrays with one index, as MPI_Testsome wants them. */
static struct {
    MPI_Request *requests;
    transfer_t *transfers;
    int count, capacity;
} flight;

typedef struct counts {
    long long sent, received;
} counts_t;

static const channel_client_t *client;
static MPI_Comm twin = MPI_COMM_NULL;
static twin_ranks_t twin_ranks;
static int tag;
static bool closed;
static counts_t counts;

/* Two instances in one stack may share a twin. */
static int instances_above(const strata_layer_info_t *own)
{
    int count = 0;
    for (size_t i = strata_stack_info(own->stack)->first; i < own->position; i++) {
        const char *module = strata_layer_info(i)->module;
        count += module != NULL && strcmp(module, own->module) == 0;
    }
    return count;
}

void channel_open(strata_instance_t *self, const channel_client_t *new_client)
{
    client = new_client;
    tag = STRATA_TWIN_TAGS - 1 - instances_above(strata_layer_of(self));
#define FIND(name) mpi.name = (__typeof__(mpi.name))strata_function_quiet(self, "MPI_" #name);
    CHANNEL_CALLS(FIND)
#undef FIND
}

bool channel_ready(void)
{
    if (twin == MPI_COMM_NULL && !closed) {
        const strata_comm_t *world = checksum.comms->find(MPI_COMM_WORLD);
        MPI_Comm found = checksum.piggyback->twin(world);
        if (found != MPI_COMM_NULL) {
            checksum.comms->hold(world);
            twin_ranks.world = world->local;
            twin = found;
        }
    }
    return twin != MPI_COMM_NULL;
}

static bool grow(void *array, size_t bytes)
{
    void *larger = realloc(*(void **)array, bytes);
    if (larger != NULL)
        *(void **)array = larger;
    return larger != NULL;
}

static bool make_room(void)
{
    if (flight.count < flight.capacity)
        return true;
    size_t capacity = 2 * (size_t)flight.capacity + 16;
    if (!grow(&flight.requests, capacity * sizeof(MPI_Request)) ||
        !grow(&flight.transfers, capacity * sizeof(transfer_t)))
        return false;
    flight.capacity = (int)capacity;
    return true;
}

/* For the request that has just been put behind the others. */
static bool goes_on(parcel_t *parcel, void *sender)
{
    int done = 0;
    mpi.Test(&flight.requests[flight.count], &done, MPI_STATUS_IGNORE);
    if (!done)
        flight.transfers[flight.count++] = (transfer_t){parcel, sender};
    return !done;
}

bool channel_send(parcel_t *parcel, int world_rank, void *sender)
{
    int rank = twin_rank_of(&twin_ranks, world_rank);
    if (rank == MPI_PROC_NULL || !make_room() ||
        mpi.Isend(&parcel->envelope, (int)(sizeof(envelope_t) + parcel->bytes), MPI_BYTE, rank, tag,
                  twin, &flight.requests[flight.count]) != MPI_SUCCESS)
        return false;
    counts.sent++;
    if (!goes_on(parcel, sender))
        return false;
    parcel_hold(parcel);
    return true;
}

static void finish(transfer_t transfer)
{
    if (transfer.sender != NULL) {
        parcel_release(transfer.parcel);
        client->sent(transfer.sender);
    } else {
        counts.received++;
        if (transfer.parcel != NULL)
            client->arrived(transfer.parcel);
    }
}

/* Without memory for a parcel, it is received into no room at all, and so is lost. */
static bool receive_one(void)
{
    MPI_Status status;
    int found = 0, bytes = 0;
    mpi.Iprobe(MPI_ANY_SOURCE, tag, twin, &found, &status);
    if (!found || !make_room())
        return false;
    mpi.Get_count(&status, MPI_BYTE, &bytes);
    parcel_t *parcel = parcel_new((size_t)bytes - sizeof(envelope_t));
    mpi.Irecv(parcel != NULL ? &parcel->envelope : NULL, parcel != NULL ? bytes : 0, MPI_BYTE,
              status.MPI_SOURCE, tag, twin, &flight.requests[flight.count]);
    if (!goes_on(parcel, NULL))
        finish((transfer_t){parcel, NULL});
    return true;
}

/* Tests the next few transfers, so that a poll costs little however many have piled up. */
static bool finish_some(void)
{
    static int next;
    int finished = 0, indices[WINDOW], first = next < flight.count ? next : 0;
    MPI_Status statuses[WINDOW];
    int count = MIN(flight.count - first, WINDOW);
    if (count > 0)
        mpi.Testsome(count, flight.requests + first, &finished, indices, statuses);
    next = finished > 0 ? first : first + count;
    /* The client may add transfers meanwhile. */
    for (int i = first + count; finished > 0 && i-- > first;) {
        if (flight.requests[i] != MPI_REQUEST_NULL)
            continue;
        transfer_t transfer = flight.transfers[i];
        flight.count--;
        flight.requests[i] = flight.requests[flight.count];
        flight.transfers[i] = flight.transfers[flight.count];
        finish(transfer);
    }
    return finished > 0;
}

bool channel_poll(void)
{
    if (twin == MPI_COMM_NULL)
        return false;
    bool received = receive_one();
    return finish_some() || received;
}

/* It is so if two counts in a row agree, and all that was sent was received. */
bool channel_drained(void)
{
    static MPI_Request counting = MPI_REQUEST_NULL;
    static counts_t own, total, before = {-1, -1};
    int done = 0;
    if (!channel_ready())
        return closed = true;
    if (counting == MPI_REQUEST_NULL) {
        own = counts;
        mpi.Iallreduce(&own, &total, 2, MPI_LONG_LONG, MPI_SUM, twin, &counting);
    }
    int error = mpi.Test(&counting, &done, MPI_STATUS_IGNORE);
    if (done) {
        closed = total.received == before.sent && total.sent == before.received;
        before = total;
    }
    if (error != MPI_SUCCESS || closed) {
        while (flight.count > 0 && error == MPI_SUCCESS)
            finish_some();
        twin = MPI_COMM_NULL;
        closed = true;
    }
    return closed;
}
