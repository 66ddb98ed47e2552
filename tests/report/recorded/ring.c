/* Usage: ring [faulty]. Passes numbers round a ring, in three phases. If faulty, the last rank
 * takes integers for floats, changes a buffer that it is sending, and never comes to the barrier.
 */
#include <mpi.h>
#include <stddef.h>

enum {
    PHASES = 3,
    ROUNDS = 20,
    COUNT = 8,
};

static __attribute__((noinline)) void spin(void)
{
    for (volatile int turns = 0; turns >= 0; turns &= 1)
        continue;
}

static void change_in_flight(int rank, int sender)
{
    static int large[1 << 16];
    MPI_Request request;
    if (rank == 0) {
        MPI_Recv(large, 1 << 16, MPI_INT, sender, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_INT, sender, 2, MPI_COMM_WORLD);
    } else if (rank == sender) {
        MPI_Isend(large, 1 << 16, MPI_INT, 0, 1, MPI_COMM_WORLD, &request);
        MPI_Recv(NULL, 0, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        large[0]++;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    int rank, size, out[COUNT] = {0}, in[COUNT], sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int faulty = argc > 1 && rank == size - 1;
    for (int round = 0; round < PHASES * ROUNDS; round++) {
        MPI_Request request;
        if (round > 0 && round % ROUNDS == 0)
            MPI_Pcontrol(1);
        MPI_Isend(out, COUNT, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &request);
        MPI_Recv(in, COUNT, faulty && round < 2 ? MPI_FLOAT : MPI_INT, (rank + size - 1) % size, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    if (argc > 1)
        change_in_flight(rank, size - 1);
    if (faulty)
        spin();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
