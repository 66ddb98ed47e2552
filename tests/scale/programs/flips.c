/* Work that is shared out, with branches that a remainder takes. With an argument, two others flip
 * above 16 ranks, and change neither the work nor an MPI call. */
#include <mpi.h>

enum {
    CELLS = 3136,  /* a share of them is a multiple of 4 up to 16 ranks */
    ITEMS = 10000, /* and they leave a remainder from 32 */
    STEPS = 16,
};

static double old[CELLS + 2], next[CELLS + 2];
static volatile int effect;

static __attribute__((noinline)) void smooth(int count)
{
    for (int i = 1; i <= count; i++)
        next[i] = 0.5 * (old[i - 1] + old[i + 1]);
}

static __attribute__((noinline)) void lay_out(int size)
{
    for (int rank = 0; rank < size; rank++) {
        if (rank < ITEMS % size)
            effect = 1;
    }
}

static __attribute__((noinline)) void step(int rank, int size, int limit)
{
    effect = 2;
    if (size > limit) /* everywhere */
        effect = 3;
    MPI_Allreduce(MPI_IN_PLACE, next, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        effect = 4;
        if (size > limit + 1) /* at the root */
            effect = 5;
    }
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    lay_out(size);
    for (int i = 0; i < STEPS; i++) {
        smooth(CELLS / size);
        step(rank, size, 1000 - 984 * (argc - 1));
    }
    MPI_Finalize();
    return 0;
}
