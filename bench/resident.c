/* Exchanges halos on a ring, reduces over the world and over rows, and rests until Strata's threads
 * have saved. Prints the KiB of memory of the median rank and of the largest: what is private to
 * it, and all that is resident apart from shared memory. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ROUNDS = 3,
    HALO = 64,
    REST_SECONDS = 2,
};

static void measure(long kib[2])
{
    long file = 0;
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status != NULL && fgets(line, sizeof(line), status) != NULL) {
        sscanf(line, "RssAnon: %ld", &kib[0]); // NOLINT(cert-err34-c)
        sscanf(line, "RssFile: %ld", &file);   // NOLINT(cert-err34-c)
    }
    kib[1] = kib[0] + file;
    if (status != NULL)
        fclose(status);
}

static int compare(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

int main(int argc, char **argv)
{
    static double out[HALO], in[HALO];
    int rank, size;
    MPI_Comm row;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &row);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(in, HALO, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, HALO, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, row);
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    sleep(REST_SECONDS);

    long kib[2] = {0}, *all = calloc((size_t)size, sizeof(*all));
    measure(kib);
    for (int i = 0; i < 2; i++) {
        MPI_Gather(&kib[i], 1, MPI_LONG, all, 1, MPI_LONG, 0, MPI_COMM_WORLD);
        qsort(all, (size_t)size, sizeof(*all), compare);
        if (rank == 0)
            printf("%ld %ld%c", all[size / 2], all[size - 1], i == 0 ? ' ' : '\n');
    }
    free(all);
    MPI_Comm_free(&row);
    return MPI_Finalize();
}
