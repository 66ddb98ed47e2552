/* Large messages whose receives are freed or truncated, then new communicators, and a freed receive
 * that is pending at MPI_Finalize. Rank 1 prints what it saw. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Request_free */

enum {
    LARGE = 1 << 15,
    ROUNDS = 1000,
    FRESH = 6,
};

static int rank, large[LARGE], last;

static void receive_and_free(int *buffer, int count, MPI_Comm comm)
{
    MPI_Request request;
    MPI_Irecv(buffer, count, MPI_INT, 0, 0, comm, &request);
    MPI_Request_free(&request);
}

/* Returns the size of the heap afterwards. */
static long long lose(int rounds, int truncated)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    for (int i = 0; i < rounds; i++) {
        if (rank == 0)
            MPI_Ssend(large, LARGE, MPI_INT, 1, 0, comm);
        else if (truncated)
            MPI_Recv(large, LARGE - 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        else
            receive_and_free(large, LARGE, comm);
        MPI_Barrier(comm);
    }
    MPI_Comm_free(&comm);
    struct mallinfo2 heap = mallinfo2();
    return (long long)heap.uordblks + (long long)heap.hblkhd;
}

/* With MPI_Comm_idup among them, one of these gets a context that a twin has had. */
static int count_ghosts(void)
{
    int ghosts = 0;
    for (int turn = 0; turn < 2; turn++) {
        MPI_Comm fresh[FRESH];
        for (int i = 0; i < FRESH; i++) {
            MPI_Request request = MPI_REQUEST_NULL;
            if (i == turn)
                MPI_Comm_idup(MPI_COMM_WORLD, &fresh[i], &request);
            else
                MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &fresh[i]);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        for (int i = 0, found = 0; i < FRESH; i++) {
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, fresh[i], &found, MPI_STATUS_IGNORE);
            ghosts += found;
            MPI_Comm_free(&fresh[i]);
        }
    }
    return ghosts;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    lose(1, 1);
    int ghosts = count_ghosts();
    lose(1, 0);
    ghosts += count_ghosts();
    long long before = lose(ROUNDS / 10, 0), growth = lose(ROUNDS, 0) - before;
    if (rank == 0) {
        usleep(200000);
        MPI_Send((int[]){3}, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else {
        receive_and_free(&last, 1, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    if (rank == 1)
        printf("ghosts %d, memory %s, last %d\n", ghosts, growth < 100L * ROUNDS ? "flat" : "grows",
               last);
    return 0;
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
