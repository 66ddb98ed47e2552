/* A merge's messages, on MPI_COMM_WORLD. It is built once per MPI. */
#include "tool/merge/fabric.h"

#include "record/drain.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

enum {
    PIECE = 1 << 26, /* a parcel is some full pieces and then a shorter one */
    EAGER_TRIES = 16,
    LONGEST_NAP_US = 1000,
};

static void *resized(void *memory, size_t size)
{
    void *result = realloc(memory, size + 1);
    if (result == NULL) {
        fputs("strata: error: out of memory while merging\n", stderr);
        drain_stderr();
        MPI_Abort(MPI_COMM_WORLD, 2);
        exit(2);
    }
    return result;
}

static void nap(unsigned *tries)
{
    if (*tries >= EAGER_TRIES)
        nanosleep(&(struct timespec){.tv_nsec = 1000L * *tries}, NULL);
    *tries += *tries < LONGEST_NAP_US;
}

static void await(MPI_Request *request)
{
    int done = 0;
    for (unsigned tries = 0; !done; nap(&tries))
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
}

static void start(int *rank, int *size)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

static void finish(void)
{
    MPI_Finalize();
}

static uint64_t *gather(const uint64_t *words, size_t count, size_t *total)
{
    int size, own = (int)count;
    MPI_Request request;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int *counts = resized(NULL, 2 * (size_t)size * sizeof(int)), *starts = counts + size;
    MPI_Iallgather(&own, 1, MPI_INT, counts, 1, MPI_INT, MPI_COMM_WORLD, &request);
    await(&request);
    *total = 0;
    for (int i = 0; i < size; i++) {
        starts[i] = (int)*total;
        *total += (size_t)counts[i];
    }
    uint64_t *all = resized(NULL, *total * sizeof(*all));
    MPI_Iallgatherv(words, own, MPI_UINT64_T, all, counts, starts, MPI_UINT64_T, MPI_COMM_WORLD,
                    &request);
    await(&request);
    free(counts);
    return all;
}

static void send_parcel(int to, int tag, const void *bytes, size_t size)
{
    for (size_t at = 0; at <= size; at += PIECE) {
        MPI_Request request;
        MPI_Isend((const char *)bytes + at, (int)MIN((size_t)PIECE, size - at), MPI_BYTE, to, tag,
                  MPI_COMM_WORLD, &request);
        await(&request);
    }
}

static bool receive(int from, int tag, parcel_t *parcel)
{
    MPI_Status status;
    int there = 0;
    /* A library may need one call to fetch a message and another to see it. */
    for (int i = 0; i < 2 && !there; i++)
        MPI_Iprobe(from < 0 ? MPI_ANY_SOURCE : from, tag, MPI_COMM_WORLD, &there, &status);
    if (!there)
        return false;
    *parcel = (parcel_t){.from = status.MPI_SOURCE, .tag = tag};
    for (;;) {
        int size;
        MPI_Request request;
        MPI_Get_count(&status, MPI_BYTE, &size);
        parcel->bytes = resized(parcel->bytes, parcel->size + (size_t)size);
        MPI_Irecv((char *)parcel->bytes + parcel->size, size, MPI_BYTE, parcel->from, tag,
                  MPI_COMM_WORLD, &request);
        await(&request);
        parcel->size += (size_t)size;
        if (size < PIECE)
            return true;
        MPI_Probe(parcel->from, tag, MPI_COMM_WORLD, &status);
    }
}

__attribute__((visibility("default")))
const fabric_t strata_fabric = {start, finish, gather, send_parcel, receive, nap};
