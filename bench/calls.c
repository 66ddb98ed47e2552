/* Usage: calls ROUNDS. One rank repeats some patterns of calls, each inside `counted` for callgrind
 * to count, then goes through many phases, and prints its peak memory in KiB. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define SELF MPI_COMM_SELF

static double in, out;

static void query(void)
{
    int rank = 0;
    MPI_Comm_rank(SELF, &rank);
}

static void receive(void)
{
    MPI_Recv(&in, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, SELF, MPI_STATUS_IGNORE);
}

static void sendrecv(void)
{
    MPI_Sendrecv(&out, 1, MPI_DOUBLE, 0, 0, &in, 1, MPI_DOUBLE, 0, 0, SELF, MPI_STATUS_IGNORE);
}

static void allreduce(void)
{
    MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, SELF);
}

static void exchange(void)
{
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, SELF, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, SELF, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static __attribute__((noinline)) void counted(void (*pattern)(void), long rounds)
{
    for (long i = 0; i < rounds; i++)
        pattern();
}

int main(int argc, char **argv)
{
    static void (*const patterns[])(void) = {query, receive, sendrecv, allreduce, exchange, NULL};
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    MPI_Init(&argc, &argv);
    for (int i = 0; patterns[i] != NULL; i++) {
        patterns[i](); /* what is done once is not a cost per call */
        counted(patterns[i], rounds);
    }
    for (long i = 0; i < rounds / 10; i++) {
        MPI_Pcontrol(1);
        exchange();
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("result %ld\n", usage.ru_maxrss);
    MPI_Finalize();
    return 0;
}
