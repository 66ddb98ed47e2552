/* Gathers notes in one batch for each rank, and keeps a receive posted for those of others. */
#include "match_notes.h"

#include "modules/twin_ranks.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_TAG = STRATA_TWIN_TAGS - 64,
    SMALL_BATCH = 256,
    LARGE_BATCH = NOTE_LIMIT + 32,
    MOST_OPEN = 16,
    UNTESTED = 4, /* batches in flight */
};

/* Stands before each note, and with `kind` as the sender before the batch. */
typedef struct heading {
    int32_t kind;
    uint32_t bytes; /* with the heading and the padding */
} heading_t;

typedef struct batch {
    struct batch *next;
    MPI_Request request;
    int rank;
    size_t used, capacity;
    uint64_t words[];
} batch_t;

static note_reader_t *readers[NOTE_KINDS];
static MPI_Comm twin = MPI_COMM_NULL;
static int tag, own_rank;
static twin_ranks_t twin_ranks;
static census_t census;

static uint64_t inbound[LARGE_BATCH / sizeof(uint64_t) + 1];
static MPI_Request listening = MPI_REQUEST_NULL;

static batch_t *open_batches[MOST_OPEN], *spare;
static size_t open_count;
static struct {
    batch_t *first, *last;
    size_t count;
} flight;

void notes_listen(note_kind_t kind, note_reader_t *reader)
{
    readers[kind] = reader;
}

static void post_receive(void)
{
    match.mpi.Irecv(inbound, sizeof(inbound), MPI_BYTE, MPI_ANY_SOURCE, tag, twin, &listening);
}

bool notes_start(const strata_instance_t *self, const strata_comm_t *world)
{
    twin = check.piggyback->twin(world);
    if (twin == MPI_COMM_NULL)
        return false;
    check.comms->hold(world);
    twin_ranks.world = world->local;
    own_rank = strata_world_rank();

    /* Two instances may share the twin. */
    const strata_layer_info_t *own = strata_layer_of(self);
    tag = FIRST_TAG;
    for (size_t i = 0; i < own->position; i++) {
        const char *module = strata_layer_info(i)->module;
        tag -= module != NULL && strcmp(module, own->module) == 0;
    }
    post_receive();
    return true;
}

static void enqueue(batch_t *batch)
{
    batch->next = NULL;
    *(flight.count++ > 0 ? &flight.last->next : &flight.first) = batch;
    flight.last = batch;
}

/* One that is held up goes to the back, so that it does not keep the others from being reused. */
static void test_oldest(void)
{
    batch_t *batch = flight.first;
    int done = 0;
    flight.first = batch->next;
    flight.count--;
    if (match.mpi.Test(&batch->request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) {
        enqueue(batch);
    } else if (batch->capacity == SMALL_BATCH && flight.count <= 2 * (size_t)MOST_OPEN) {
        batch->next = spare;
        spare = batch;
    } else {
        free(batch);
    }
}

static void dispatch(batch_t *batch)
{
    const heading_t heading = {own_rank, (uint32_t)batch->used};
    memcpy(batch->words, &heading, sizeof(heading));
    int rank = twin_rank_of(&twin_ranks, batch->rank);
    if (rank == MPI_PROC_NULL || match.mpi.Isend(batch->words, (int)batch->used, MPI_BYTE, rank,
                                                 tag, twin, &batch->request) != MPI_SUCCESS) {
        free(batch);
        return;
    }
    census.sent++;
    enqueue(batch);
    for (int tests = 0; tests < 2 && flight.count > UNTESTED && match.duplicating == 0; tests++)
        test_oldest();
}

void notes_flush(void)
{
    for (size_t i = 0; i < open_count; i++)
        dispatch(open_batches[i]);
    open_count = 0;
}

static batch_t *new_batch(int rank, size_t capacity)
{
    batch_t *batch = capacity == SMALL_BATCH ? spare : NULL;
    if (batch != NULL)
        spare = batch->next;
    else
        batch = malloc(sizeof(*batch) + capacity);
    if (batch != NULL)
        *batch = (batch_t){.rank = rank, .used = sizeof(heading_t), .capacity = capacity};
    return batch;
}

static batch_t *batch_with_room(int rank, size_t bytes)
{
    size_t place = 0;
    while (place < open_count && open_batches[place]->rank != rank)
        place++;
    bool known = place < open_count;
    if (known && open_batches[place]->used + bytes <= open_batches[place]->capacity)
        return open_batches[place];
    if (known || open_count == MOST_OPEN)
        notes_flush();
    bool small = !known && bytes + sizeof(heading_t) <= SMALL_BATCH;
    batch_t *batch = new_batch(rank, small ? SMALL_BATCH : LARGE_BATCH);
    if (batch != NULL)
        open_batches[open_count++] = batch;
    return batch;
}

void note_send(int rank, note_kind_t kind, const void *note, size_t bytes)
{
    const heading_t heading = {(int32_t)kind, (uint32_t)(sizeof(heading) + (bytes + 7) / 8 * 8)};
    batch_t *batch = batch_with_room(rank, heading.bytes);
    if (batch == NULL)
        return;
    uint64_t *at = batch->words + batch->used / sizeof(*at);
    at[heading.bytes / sizeof(*at) - 1] = 0;
    memcpy(at, &heading, sizeof(heading));
    memcpy(at + 1, note, bytes);
    batch->used += heading.bytes;
}

void notes_poll(void)
{
    for (int done = 0; listening != MPI_REQUEST_NULL; post_receive()) {
        if (match.mpi.Test(&listening, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || !done)
            return;
        census.received++;
        heading_t batch, note;
        memcpy(&batch, inbound, sizeof(batch));
        for (size_t at = sizeof(batch); at < batch.bytes; at += note.bytes) {
            memcpy(&note, (const char *)inbound + at, sizeof(note));
            readers[note.kind](batch.kind, (const char *)inbound + at + sizeof(note));
        }
    }
}

/* Nothing is under way if all that was sent by one count had been received by the one before. */
census_t notes_settle(void (*count)(census_t *own))
{
    census_t total = {.received = -1}, before;
    do {
        MPI_Request request;
        before = total;
        match_idle(0);
        census_t own = census;
        count(&own);
        int done = 0, error = match.mpi.Iallreduce(&own, &total, sizeof(own) / sizeof(int64_t),
                                                   MPI_INT64_T, MPI_SUM, twin, &request);
        for (int64_t start = match_now(); error == MPI_SUCCESS && !done;) {
            match_idle(match_now() - start);
            error = match.mpi.Test(&request, &done, MPI_STATUS_IGNORE);
        }
        if (error != MPI_SUCCESS)
            return (census_t){0};
    } while (total.sent != before.received);
    return total;
}

void notes_stop(void)
{
    if (listening != MPI_REQUEST_NULL && match.mpi.Cancel(&listening) == MPI_SUCCESS)
        match.mpi.Wait(&listening, MPI_STATUS_IGNORE);
    while (flight.count > 0)
        test_oldest();
}
