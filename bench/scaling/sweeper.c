/* A wavefront over a 2-D grid that the program lays out itself, with sums along its rows, and
 * tallies that rank 0 polls for and takes in any order. */
#include "fault.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum {
    ROOM = 1 << 14,
    EDGE = 20,
    ANGLES = 4,
    STEPS = 3,
};

static double out[ROOM], in[ROOM];
static int across, down, column, row;

static void sweep(void)
{
    if (column > 0)
        MPI_Recv(in, ROOM, MPI_DOUBLE, rank - 1, 0, WORLD, IGNORE);
    if (row > 0)
        MPI_Recv(in, ROOM, MPI_DOUBLE, rank - across, 1, WORLD, IGNORE);
    for (int i = 0, end = WORK(EDGE * EDGE); i < end; i++)
        out[i] = in[i] * 0.25 + i;
    if (column + 1 < across)
        MPI_Send(out, OWN_COUNT(EDGE), MPI_DOUBLE, rank + 1, 0, WORLD);
    if (row + 1 < down)
        MPI_Send(out, COUNT(EDGE), MPI_DOUBLE, rank + across, 1, WORLD);
}

static void sum_rows(MPI_Comm rows)
{
    int count = COUNT(EDGE * down);
    MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, rows);
    for (int group = 0, groups = TIMES(6); group < groups; group++)
        MPI_Bcast(out, 4, MPI_DOUBLE, 0, WORLD);
    if (TURNS())
        MPI_Alltoall(out, 2, MPI_DOUBLE, in, 2, MPI_DOUBLE, WORLD);
}

static void send_tallies(void)
{
    MPI_Request request;
    if (OWN_TURNS())
        MPI_Sendrecv_replace(out, 3, MPI_DOUBLE, rank, 3, rank, 3, WORLD, IGNORE);
    MPI_Issend(out, OWN_COUNT(10), MPI_DOUBLE, 0, 2, WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, IGNORE);
}

static void take_tallies(void)
{
    for (int left = size - 1, found; left > 0; left -= found) {
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 2, WORLD, &found, &status);
        if (found)
            MPI_Recv(in, ROOM, MPI_DOUBLE, status.MPI_SOURCE, 2, WORLD, IGNORE);
    }
}

int main(int argc, char **argv)
{
    MPI_Comm rows;
    START(&argc, &argv);
    for (int i = 1; i * i <= size; i++)
        down = size % i == 0 ? i : down;
    across = size / (down > 0 ? down : 1);
    column = rank % across;
    row = rank / across;
    MPI_Comm_split(WORLD, row, column, &rows);
    for (int step = 0; step < STEPS; step++) {
        for (int angle = 0; angle < ANGLES; angle++)
            sweep();
        sum_rows(rows);
        (rank == 0 ? take_tallies : send_tallies)();
    }
    MPI_Finalize();
    return 0;
}
