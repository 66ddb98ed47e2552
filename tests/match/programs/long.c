/* Usage: long ROUNDS. Many safe rounds, then one unsafe exchange and one wrong operator, then more
 * safe rounds. Each rank prints by how many KiB its peak memory grew in those. */
#include "cases.h"

#include <sys/resource.h>

static long peak(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void safe_rounds(long rounds)
{
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    for (long i = 0; i < rounds; i++) {
        MPI_Request request;
        MPI_Irecv(in, 1, MPI_INT, left, (int)(i % 1000), WORLD, &request);
        MPI_Send(out, 1, MPI_INT, right, (int)(i % 1000), WORLD);
        MPI_Wait(&request, IGNORE);
        if (i % 16 == 0)
            MPI_Bcast(in, 1, MPI_INT, (int)(i / 16 % size), WORLD);
    }
}

/* clang-format off */
int main(int argc, char **argv)
{
    long rounds = strtol(argv[argc - 1], NULL, 10);
    begin(MPI_THREAD_SINGLE);
    safe_rounds(rounds);
    if (rank < 2) {
        MPI_Send(out, 1, MPI_INT, 1 - rank, 1000, WORLD); /* expect: deadlock warning needs-buffering 0-1 */
        MPI_Recv(in, 1, MPI_INT, 1 - rank, 1000, WORLD, IGNORE);
    }
    MPI_Reduce(out, in, 1, MPI_INT, rank == 1 ? MPI_MAX : MPI_SUM, 0, WORLD); /* expect: collective-mismatch error operator 1 */
    long before = peak();
    safe_rounds(2 * rounds);
    printf("%ld\n", peak() - before);
    return MPI_Finalize();
}
