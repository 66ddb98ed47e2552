/* An iterative solver with collectives of its own: a ring, a butterfly and a tree. Its argument is
 * the number of unknowns. */
#include "fault.h"

#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum {
    ROOM = 1 << 16,
    STEPS = 4,
};

static float out[ROOM], in[ROOM];
static int unknowns, rows;

static void gather_vector(void)
{
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    if (TURNS()) {
        MPI_Allgather(out, unknowns / size, MPI_FLOAT, in, unknowns / size, MPI_FLOAT, WORLD);
        return;
    }
    for (int step = 1; step < size; step++) {
        int count = OWN_COUNT(rows);
        MPI_Sendrecv(out, count, MPI_FLOAT, right, 0, in, ROOM, MPI_FLOAT, left, 0, WORLD, IGNORE);
    }
}

static void multiply(void)
{
    for (int i = 0, end = WORK(rows * 7); i < end; i++)
        out[i % ROOM] = in[(i * 3) % ROOM] * 0.5F + 1;
}

static void dot_product(void)
{
    for (int reach = 1; reach < size; reach *= 2) {
        int to = (rank + reach) % size, from = (rank + size - reach) % size;
        for (int part = 0, parts = TIMES(2); part < parts; part++)
            MPI_Sendrecv(out, 1, MPI_FLOAT, to, 1, in, 1, MPI_FLOAT, from, 1, WORLD, IGNORE);
    }
}

static void spread_coefficients(void)
{
    int reach = 1;
    while (reach < size && !(rank & reach))
        reach *= 2;
    if (rank > 0)
        MPI_Recv(in, ROOM, MPI_FLOAT, rank - reach, 2, WORLD, IGNORE);
    for (reach /= 2; reach > 0; reach /= 2)
        if (rank + reach < size)
            MPI_Send(out, COUNT(40), MPI_FLOAT, rank + reach, 2, WORLD);
}

static void log_residuals(void)
{
    if (rank > 0)
        MPI_Send(out, OWN_COUNT(unknowns / 64), MPI_FLOAT, 0, 3, WORLD);
    for (int from = 1; rank == 0 && from < size; from++)
        MPI_Recv(in, ROOM, MPI_FLOAT, from, 3, WORLD, IGNORE);
    int count = COUNT(3 * size);
    MPI_Bcast(out, count, MPI_FLOAT, 0, WORLD);
    if (!TURNS())
        MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    START(&argc, &argv);
    unknowns = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 5000;
    rows = unknowns / size + (rank < unknowns % size);
    spread_coefficients();
    for (int step = 0; step < STEPS; step++) {
        gather_vector();
        multiply();
        dot_product();
        log_residuals();
    }
    MPI_Finalize();
    return 0;
}
