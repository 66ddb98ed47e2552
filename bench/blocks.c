/* Usage: blocks MILLIONS. Holds that many small heap blocks at once, sends some of them to itself,
 * and frees them all in another order. Prints the seconds that this takes, and its peak KiB. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
    const size_t count = (size_t)(strtod(argc > 1 ? argv[1] : "1", NULL) * 1e6), ways = 4;
    double sum = 0, received[8];
    MPI_Init(&argc, &argv);
    double began = MPI_Wtime();
    double **blocks = malloc(count * sizeof(*blocks));
    for (size_t i = 0; i < count; i++) {
        if (blocks == NULL || (blocks[i] = malloc((i % 8 + 1) * sizeof(double))) == NULL)
            abort();
        for (size_t k = 0; k <= i % 8; k++)
            blocks[i][k] = (double)k;
    }
    for (size_t i = 0; i < count; i += 101) {
        MPI_Sendrecv(blocks[i], (int)(i % 8 + 1), MPI_DOUBLE, 0, 0, received, 8, MPI_DOUBLE, 0, 0,
                     MPI_COMM_SELF, MPI_STATUS_IGNORE);
        sum += received[i % 8];
    }
    for (size_t way = 0; way < ways; way++)
        for (size_t i = way; i < count; i += ways)
            free(blocks[i]);
    free(blocks);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("result %f %ld %g\n", MPI_Wtime() - began, usage.ru_maxrss, sum);
    MPI_Finalize();
    return 0;
}
