/* Jacobi sweeps over a cube of fixed size, on a 3-D grid of ranks with open ends. */
#include "fault.h"

#include <stdlib.h>

enum {
    EDGE = 30,
    ROOM = FAULT_MOST * EDGE * EDGE,
    STEPS = 6,
};

static double out[ROOM], in[6][ROOM], cells[EDGE * EDGE * EDGE];
static MPI_Comm grid;
static int own[3], peers[3][2];

static void exchange_faces(void)
{
    MPI_Request requests[6];
    MPI_Status statuses[6];
    for (int side = 0; side < 6; side++)
        MPI_Irecv(in[side], ROOM, MPI_DOUBLE, peers[side / 2][side % 2], 0, grid, &requests[side]);
    for (int side = 0; side < 2; side++) {
        int count = OWN_COUNT(own[1] * own[2]);
        MPI_Send(out, count, MPI_DOUBLE, peers[0][side], 0, grid);
        MPI_Send(out, OWN_COUNT(own[0] * own[2]), MPI_DOUBLE, peers[1][side], 0, grid);
        MPI_Send(out, own[0] * own[1], MPI_DOUBLE, peers[2][side], 0, grid);
    }
    MPI_Waitall(6, requests, statuses);
}

static double sweep(void)
{
    double change = 0;
    int count = own[0] * own[1] * own[2];
    for (int i = 1, end = WORK(count); i < end; i++) {
        double next = (cells[(i - 1) % count] + cells[(i + 1) % count] + 1) / 2;
        change += next - cells[i % count];
        cells[i % count] = next;
    }
    return change;
}

static void converge(double change)
{
    for (int norm = 0, norms = TIMES(3); norm < norms; norm++)
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, grid);
    if (!TURNS())
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, grid);
}

static void write_probes(void)
{
    double *all = malloc(sizeof(double) * 16 * FAULT_MOST * (size_t)size);
    int count = COUNT(16);
    MPI_Gather(out, count, MPI_DOUBLE, all, count, MPI_DOUBLE, 0, grid);
    if (TURNS())
        MPI_Allgather(out, 2, MPI_DOUBLE, all, 2, MPI_DOUBLE, grid);
    if (OWN_TURNS())
        MPI_Reduce(out, all, 2, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_SELF);
    free(all);
}

int main(int argc, char **argv)
{
    int extents[3] = {0}, place[3];
    START(&argc, &argv);
    MPI_Dims_create(size, 3, extents);
    MPI_Cart_create(MPI_COMM_WORLD, 3, extents, (int[3]){0}, 0, &grid);
    MPI_Cart_coords(grid, rank, 3, place);
    for (int axis = 0; axis < 3; axis++) {
        MPI_Cart_shift(grid, axis, 1, &peers[axis][0], &peers[axis][1]);
        own[axis] = EDGE / extents[axis];
        if (place[axis] < EDGE % extents[axis])
            own[axis]++;
    }
    for (int step = 0; step < STEPS; step++) {
        exchange_faces();
        converge(sweep());
        if (step % 3 == 0)
            write_probes();
    }
    MPI_Finalize();
    return 0;
}
