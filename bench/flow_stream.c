/* Usage: flow_stream ROUNDS, on two ranks. Exchanges messages of many sizes, with a broadcast now
 * and then, and prints each rank's peak memory in KiB. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    LARGEST = 16 << 10
};

int main(int argc, char **argv)
{
    static char out[LARGEST], in[LARGEST];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long round = 0; round < rounds; round++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        int bytes = LARGEST >> round % 12;
        out[round % bytes]++;
        MPI_Irecv(in, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        if (round % 16 == 0)
            MPI_Bcast(in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    MPI_Finalize();
    return 0;
}
