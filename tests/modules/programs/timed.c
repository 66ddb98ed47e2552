/* One rank spends a while in a callback inside a callback inside MPI, and prints the seconds that
 * the outermost call took. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static MPI_Op slow, nested;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void sleep_a_while(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
}

static void reduce_again(void *in, void *inout, int *count, MPI_Datatype *type)
{
    MPI_Reduce_local(in, inout, *count, *type, slow); /* inner */
}

int main(int argc, char **argv)
{
    int in = 0, inout = 0;
    MPI_Init(&argc, &argv);
    MPI_Op_create(sleep_a_while, 1, &slow);
    MPI_Op_create(reduce_again, 1, &nested);
    double began = now();
    MPI_Reduce_local(&in, &inout, 1, MPI_INT, nested); /* outer */
    printf("%.6f\n", now() - began);
    MPI_Finalize();
    return 0;
}
