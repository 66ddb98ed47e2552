/* A scaling bug, after one in MPICH2's MPI_Allgather. The total size chooses the algorithm:
 * recursive doubling for short messages, a ring for long ones. The total is kept in too small a
 * type, so from 32 ranks on it overflows, and long messages go the short messages' way. The result
 * is still right. docs/tasks/scale.md shows how to find it. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK = 1024, /* bytes from each rank */
    LONG_MESSAGE = 2048,
    STEPS = 10,
};

static void by_doubling(char *all, int rank, int size)
{
    for (int mask = 1; mask < size; mask *= 2) {
        int peer = rank ^ mask, bytes = mask * BLOCK;
        char *mine = all + (size_t)(rank & -mask) * BLOCK;
        char *theirs = all + (size_t)(peer & -mask) * BLOCK;
        MPI_Sendrecv(mine, bytes, MPI_CHAR, peer, 0, theirs, bytes, MPI_CHAR, peer, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void by_ring(char *all, int rank, int size)
{
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    for (int step = 0; step < size - 1; step++) {
        char *out = all + (size_t)((rank + size - step) % size) * BLOCK;
        char *in = all + (size_t)((left + size - step) % size) * BLOCK;
        MPI_Sendrecv(out, BLOCK, MPI_CHAR, right, 1, in, BLOCK, MPI_CHAR, left, 1, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
}

static void allgather(char *all, int rank, int size)
{
#ifdef FIXED
    int64_t total = (int64_t)BLOCK * size;
#else
    int16_t total = (int16_t)(BLOCK * size);
#endif
    if (total < LONG_MESSAGE && (size & (size - 1)) == 0)
        by_doubling(all, rank, size);
    else
        by_ring(all, rank, size);
}

int main(int argc, char **argv)
{
    int rank, size, wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char *all = calloc((size_t)size, BLOCK);
    for (int step = 0; step < STEPS; step++) {
        all[(size_t)rank * BLOCK] = (char)(rank + step);
        allgather(all, rank, size);
        for (int other = 0; other < size; other++)
            wrong += all[(size_t)other * BLOCK] != (char)(other + step);
    }
    if (rank == 0)
        printf("%d ranks, %d wrong blocks\n", size, wrong);
    free(all);
    MPI_Finalize();
    return wrong != 0;
}
