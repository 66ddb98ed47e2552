/* A power iteration on a grid of 2 rows and 3 columns of ranks. Sums run along the rows, results go
 * down the columns, and the norm is taken by all. */
#include <mpi.h>
#include <stdio.h>

enum {
    ROWS = 2,
    COLUMNS = 3,
    STEPS = 10
};

/* Passes a value on in both directions, and waits for the two communicators at once. */
static double neighbours_sum(double value, MPI_Comm row, MPI_Comm column, int x, int y)
{
    MPI_Request requests[4];
    double left, above;
    MPI_Irecv(&left, 1, MPI_DOUBLE, (x + COLUMNS - 1) % COLUMNS, 0, row, &requests[0]);
    MPI_Irecv(&above, 1, MPI_DOUBLE, (y + ROWS - 1) % ROWS, 0, column, &requests[1]);
    MPI_Isend(&value, 1, MPI_DOUBLE, (x + 1) % COLUMNS, 0, row, &requests[2]);
    MPI_Isend(&value, 1, MPI_DOUBLE, (y + 1) % ROWS, 0, column, &requests[3]);
    for (int i = 0; i < 4; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    return left + above;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Comm row, column;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != ROWS * COLUMNS) {
        fprintf(stderr, "grid: needs %d ranks\n", ROWS * COLUMNS);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    int x = rank % COLUMNS, y = rank / COLUMNS;
    MPI_Comm_split(MPI_COMM_WORLD, y, x, &row);
    MPI_Comm_split(MPI_COMM_WORLD, x, y, &column);

    double value = 1, norm = 1;
    for (int step = 0; step < STEPS; step++) {
        double term = (rank + 1) * value, sum;
        MPI_Allreduce(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, row);
        MPI_Bcast(&sum, 1, MPI_DOUBLE, x % ROWS, column);
        value = sum + neighbours_sum(term, row, column, x, y);
        MPI_Allreduce(&value, &norm, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        value /= norm;
    }
    if (rank == 0)
        printf("largest eigenvalue: %.4f\n", norm);
    MPI_Comm_free(&row);
    MPI_Comm_free(&column);
    MPI_Finalize();
    return 0;
}
