/* Sample sort of random keys, a random number of them on each rank. */
#include "fault.h"

#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

enum {
    KEYS = 600,
    SAMPLES = 8,
    MOST_RANKS = 256,
    ROOM = MOST_RANKS * SAMPLES * FAULT_MOST * 4,
    ROUNDS = 3,
};

static int keys[ROOM], arrived[ROOM], samples[ROOM], splitters[ROOM];

static int ascending(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static void choose_splitters(void)
{
    int each = COUNT(SAMPLES);
    MPI_Gather(keys, each, MPI_INT, samples, each, MPI_INT, 0, WORLD);
    if (rank == 0) {
        qsort(samples, (size_t)each * (size_t)size, sizeof(int), ascending);
        for (int i = 1; i < size; i++)
            splitters[i - 1] = samples[(size_t)i * (size_t)each];
    }
    if (TURNS())
        MPI_Allreduce(MPI_IN_PLACE, splitters, size - 1, MPI_INT, MPI_MAX, WORLD);
    else
        MPI_Bcast(splitters, size - 1, MPI_INT, 0, WORLD);
}

static int deal(int count)
{
    int sent[MOST_RANKS] = {0}, got[MOST_RANKS], from[MOST_RANKS], to[MOST_RANKS], total = 0;
    qsort(keys, (size_t)count, sizeof(int), ascending);
    for (int i = 0, bucket = 0; i < count; i++) {
        while (bucket < size - 1 && keys[i] >= splitters[bucket])
            bucket++;
        sent[bucket]++;
    }
    for (int pass = 0, passes = TIMES(2); pass < passes || pass == 0; pass++)
        MPI_Alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, WORLD);
    for (int i = 0, start = 0; i < size; start += sent[i], total += got[i], i++) {
        from[i] = start;
        to[i] = total;
    }
    MPI_Alltoallv(keys, sent, from, MPI_INT, arrived, got, to, MPI_INT, WORLD);
    return total;
}

static void check_order(int count)
{
    int next = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    int previous = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    MPI_Request request;
    MPI_Irecv(samples, ROOM, MPI_INT, previous, 0, WORLD, &request);
    MPI_Send(arrived, OWN_COUNT(12), MPI_INT, next, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0, end = WORK(20 * size); i < end; i++)
        samples[i % 64] ^= arrived[i % 512];
    if (!TURNS())
        MPI_Scan(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, WORLD);
    for (int i = 0, end = TIMES(size / 2); i < end; i++)
        MPI_Reduce(&count, samples, 1, MPI_INT, MPI_MAX, i % size, WORLD);
}

int main(int argc, char **argv)
{
    START(&argc, &argv);
    for (int round = 0; round < ROUNDS && size <= MOST_RANKS; round++) {
        int count = KEYS / 2 + (int)(draw() % KEYS);
        for (int i = 0; i < count; i++)
            keys[i] = (int)(draw() % 1000000);
        choose_splitters();
        check_order(deal(count));
    }
    MPI_Finalize();
    return 0;
}
