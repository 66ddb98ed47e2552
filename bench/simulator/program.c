/* Usage: program SHAPE. A stencil solver, whose small real run is the model of a simulated one. */
#include "program.h"

#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum {
    STEPS = 30,
    FAULTY_STEP = 17,
    STEP_MICROSECONDS = 2000,
    SLOWNESS = 750,
    FACE = 64,
    FACES = 2 * DIMENSIONS,
    SWEEP_TAG = FACES,
    UNSENT_TAG,
};

static const char *shape = "";
static int rank, step;
static MPI_Comm column;
static double faces[2][FACES][FACE];
static volatile double residual;
static int *volatile nowhere;

static bool is_due(const char *fault)
{
    return step == FAULTY_STEP && strcmp(shape, fault) == 0;
}

static bool strikes(const char *fault)
{
    return rank == PART_CULPRIT && is_due(fault);
}

static int ring_rank(int distance)
{
    return (rank + PARTS + distance) % PARTS;
}

static long processor_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static APART void smooth(long microseconds)
{
    for (long end = processor_microseconds() + microseconds; processor_microseconds() < end;)
        for (int i = 0; i < 10000; i++)
            residual = residual / 2 + 1;
}

static APART void converge(void)
{
    /* On one line, so that every sample finds it there. */
    while (residual >= 0) /* stuck */
        continue;
}

static APART void exchange(void)
{
    MPI_Request requests[2][FACES];
    for (int face = 0; face < FACES; face++) {
        int distance = face % 2 != 0 ? face / 2 + 1 : -(face / 2 + 1);
        MPI_Irecv(faces[0][face], FACE, MPI_DOUBLE, ring_rank(-distance), face, MPI_COMM_WORLD,
                  &requests[0][face]);
        MPI_Isend(faces[1][face], FACE, MPI_DOUBLE, ring_rank(distance), face, MPI_COMM_WORLD,
                  &requests[1][face]);
    }
    MPI_Status statuses[2 * FACES];
    MPI_Waitall(2 * FACES, requests[0], statuses);
}

static APART void sweep(void)
{
    double *face = faces[0][0];
    if (rank != PART_FIRST)
        MPI_Recv(face, FACE, MPI_DOUBLE, rank - 1, SWEEP_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (strikes("chain"))
        converge();
    if (rank != PART_LAST)
        MPI_Send(face, FACE, MPI_DOUBLE, rank + 1, SWEEP_TAG, MPI_COMM_WORLD);
}

static APART void await(int distance)
{
    MPI_Status status;
    int peer = ring_rank(distance);
    MPI_Recv(faces[0][0], 1, MPI_DOUBLE, peer, UNSENT_TAG, MPI_COMM_WORLD, &status); /* unsent */
}

static APART void sum_up(MPI_Comm comm)
{
    double own = residual, sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
}

static APART void sum_up_refined(void)
{
    double own = residual / 8, sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static APART void fail_after_exchange(void)
{
    if (strikes("compute"))
        converge();
    if (strikes("cycle"))
        await(1);
    if ((rank == PART_CULPRIT + 1 && is_due("cycle")) || is_due("ring"))
        await(-1);
    if (is_due("knots"))
        await(0);
    if (strikes("mismatch"))
        MPI_Barrier(MPI_COMM_WORLD); /* odd */
    if (strikes("crash") && sleep(1) == 0)
        *nowhere = 1; /* fault */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &column);
    MPI_Comm_set_name(column, COLUMN_NAME);
    shape = argc > 1 ? argv[1] : shape;
    bool timed = strcmp(shape, "slow") == 0 || strcmp(shape, "steady") == 0;
    for (step = 1; step <= STEPS; step++) {
        if (timed) {
            MPI_Pcontrol(1);
            smooth(strikes("slow") ? SLOWNESS * STEP_MICROSECONDS : STEP_MICROSECONDS);
        }
        sum_up(column);
        if (strikes("halo"))
            converge();
        exchange();
        if (strcmp(shape, "chain") == 0)
            sweep();
        fail_after_exchange();
        if (rank == PART_BEFORE_REFINED || rank == PART_AFTER_REFINED)
            sum_up_refined();
        else
            sum_up(MPI_COMM_WORLD);
    }
    MPI_Comm_free(&column);
    return MPI_Finalize();
}
