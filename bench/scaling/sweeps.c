/* Prints the processor seconds of two kernels: a stencil, which is the worst case for counting
 * blocks, and pair forces with a cut-off. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum {
    EDGE = 200,
    ATOMS = 1000,
};

static double cells[2][EDGE][EDGE], places[ATOMS][3], forces[ATOMS];

static void stencil(double (*to)[EDGE], double (*from)[EDGE])
{
    for (int i = 1; i < EDGE - 1; i++)
        for (int k = 1; k < EDGE - 1; k++)
            to[i][k] = (from[i - 1][k] + from[i + 1][k] + from[i][k - 1] + from[i][k + 1] + 1) / 4;
}

static void pairs(void)
{
    for (int i = 0; i < ATOMS; i++) {
        for (int k = 0; k < i; k++) {
            double x = places[i][0] - places[k][0], y = places[i][1] - places[k][1];
            double z = places[i][2] - places[k][2], square = x * x + y * y + z * z + 0.5;
            double sixth = square * square * square;
            if (square < 25)
                forces[i] += (2 / sixth - 1) / (sixth * square);
        }
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    unsigned state = 1;
    for (int i = 0; i < 3 * ATOMS; i++) {
        state = state * 1103515245U + 12345;
        places[i / 3][i % 3] = (state >> 16) % 1000 / 100.0;
    }
    clock_t began = clock();
    for (int step = 0; step < 1000; step++)
        stencil(cells[step % 2], cells[1 - step % 2]);
    clock_t between = clock();
    for (int step = 0; step < 20; step++)
        pairs();
    printf("result %f %f\n", (double)(between - began) / CLOCKS_PER_SEC,
           (double)(clock() - between) / CLOCKS_PER_SEC);
    MPI_Finalize();
    return cells[0][9][9] + forces[9] == 0;
}
