/* MPI calls in the shapes that an optimiser gives them. Each marked line has a call of its own. */
#include "lines.h"

#include <stdio.h>

static inline __attribute__((always_inline)) void spread(int *value)
{
    MPI_Bcast(value, 1, MPI_INT, 0, MPI_COMM_WORLD); /* inlined twice */
}

static __attribute__((noinline)) void settle(MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL)
        puts("there is nobody to wait for");
    else
        MPI_Barrier(comm); /* a jump */
}

static __attribute__((noinline)) void copy(MPI_Comm comm, MPI_Comm *out)
{
    elsewhere(comm, out);
}

/* Nothing tells which of these two jumps was taken. */
static __attribute__((noinline)) void either(int which, int *in, int *out)
{
    if (which > 1) {
        puts("the first way");
        MPI_Scan(in, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        return;
    }
    MPI_Scan(out, in, 1, MPI_INT, MPI_MAX, MPI_COMM_SELF); /* one of two */
}

int main(int argc, char **argv)
{
    int value = 1, sum = 0;
    MPI_Comm twin;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++)
        MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* in a loop */
    spread(&value);
    spread(&sum);
    collect(&value, &sum);
    settle(argc > 5 ? MPI_COMM_NULL : MPI_COMM_WORLD);
    copy(MPI_COMM_WORLD, &twin);
    either(argc, &value, &sum); /* calls either */
    MPI_Comm_free(&twin);
    MPI_Finalize();
    return 0;
}
