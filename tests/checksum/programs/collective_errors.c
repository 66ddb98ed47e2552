/* A program's own mistakes in collectives, for two ranks. With "invalid" it prints the error class
 * of each call; with "mismatched" the ranks disagree in ways that the libraries let pass; with
 * "meddling" one writes to the send buffer of a pending call. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int rank, out[64], in[64];

static void show(int line, int error)
{
    int class = MPI_SUCCESS;
    MPI_Error_class(error, &class);
    if (rank == 0)
        printf("line %d: class %d\n", line, class);
}

#define SHOW(call) show(__LINE__, call)

static void invalid(MPI_Comm comm)
{
    MPI_Datatype loose;
    MPI_Request request;
    const int ones[] = {1, 1}, negative[] = {1, -1}, places[] = {0, 1};
    MPI_Type_contiguous(2, MPI_INT, &loose);
    SHOW(MPI_Bcast(out, -1, MPI_INT, 0, comm));
    SHOW(MPI_Bcast(out, 1 << 30, MPI_INT, 2, comm));
    SHOW(MPI_Bcast(out, 1, MPI_DATATYPE_NULL, 0, comm));
    SHOW(MPI_Bcast(out, 1, loose, 0, comm));
    SHOW(MPI_Bcast(out, 1, MPI_INT, 0, MPI_COMM_NULL));
    SHOW(MPI_Ibcast(out, 1, MPI_INT, -7, comm, &request));
    SHOW(MPI_Allreduce(out, in, 1 << 30, MPI_INT, MPI_OP_NULL, comm));
    SHOW(MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_BAND, comm));
    SHOW(MPI_Allreduce(out, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, comm));
    SHOW(MPI_Allreduce(out, out, 2, MPI_INT, MPI_SUM, comm));
    SHOW(MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_DATATYPE_NULL, comm));
    SHOW(MPI_Alltoallv(out, negative, places, MPI_INT, in, ones, places, MPI_INT, comm));
    SHOW(MPI_Reduce_scatter(out, in, negative, MPI_INT, MPI_SUM, comm));
    SHOW(MPI_Reduce_local(out, in, 1, MPI_INT, MPI_MINLOC));
#ifdef OPEN_MPI /* Each library crashes on what only the other one checks. */
    SHOW(MPI_Alltoallv(out, NULL, places, MPI_INT, in, ones, places, MPI_INT, comm));
    SHOW(MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, comm));
#else
    SHOW(MPI_Allreduce(NULL, in, 1, MPI_INT, MPI_SUM, comm));
    SHOW(MPI_Alltoall(NULL, 1 << 20, MPI_INT, in, 1, MPI_INT, comm));
#endif
    MPI_Type_free(&loose);
    SHOW(MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, comm)); /* the valid call */
}

static MPI_Comm fresh(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    return comm;
}

static void mismatched(void)
{
    MPI_Comm comm = fresh();
    MPI_Allreduce(out, in, 4, MPI_INT, rank ? MPI_SUM : MPI_MAX, fresh());   /* mismatch */
    MPI_Allreduce(out, in, 4, rank ? MPI_INT : MPI_FLOAT, MPI_SUM, fresh()); /* mismatch */
    MPI_Bcast(out, 2 + 2 * rank, MPI_INT, 0, fresh());                       /* mismatch */
    MPI_Gather(out, 2 - rank, MPI_INT, in, 2, MPI_INT, 0, fresh());          /* mismatch */
    MPI_Reduce(out, in, 4, MPI_INT, rank ? MPI_BOR : MPI_SUM, 0, fresh());   /* mismatch */
    MPI_Bcast(out, 1, MPI_INT, rank, comm);                                  /* mismatch */
    out[0]++;
    MPI_Bcast(out, 1, MPI_INT, 0, comm); /* gets the message that the last one left behind */

    const int ones[] = {1, 1}, zeros[] = {0, 0};
    out[0] = rank;
    MPI_Gatherv(out, 1, MPI_INT, in, ones, zeros, MPI_INT, 0, MPI_COMM_WORLD); /* overlap */
}

/* Rank 0 starts late, so the library may well take the last element after it has changed. */
static void meddle(void)
{
    static int terms[1 << 18], sums[1 << 18];
    MPI_Request request;
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Ireduce(terms, sums, 1 << 18, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD, &request);
    if (rank == 1) {
        terms[(1 << 18) - 1] = 2;
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (int i = 0; i < 64; i++)
        out[i] = 0x3f800001 + 3 * i + rank;
    if (strcmp(argv[1], "invalid") == 0)
        invalid(MPI_COMM_WORLD);
    else if (strcmp(argv[1], "meddling") == 0)
        meddle();
    else
        mismatched();
    MPI_Finalize();
    return 0;
}
