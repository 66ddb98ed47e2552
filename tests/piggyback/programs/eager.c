/* Prints the largest standard send that completes before its receive is posted: to the other rank,
 * and to itself. Then whether the environment has an eager limit. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST = 1 << 17,
    ROUNDS = 8
};

static char out[LARGEST], in[LARGEST];
static int rank;

static int is_buffered(int bytes, int receiver)
{
    int done = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Isend(out, bytes, MPI_CHAR, receiver, 0, MPI_COMM_WORLD, &request);
    if (rank == receiver)
        MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Bcast(&done, 1, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == receiver)
        MPI_Recv(in, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return done;
}

static int limit_to(int receiver)
{
    int limit = 0;
    for (int step = LARGEST / 2; step > 0; step /= 2)
        if (is_buffered(limit + step, receiver))
            limit += step;
    return limit;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int other = limit_to(1), self = limit_to(0);
    const char *variable = getenv("OMPI_MCA_btl_self_eager_limit");
    if (rank == 0)
        printf("%d %d %s\n", other, self, variable != NULL ? variable : "unset");
    return MPI_Finalize();
}
