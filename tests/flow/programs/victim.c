/* Transfers from rank 0 to rank 1, in each of which picky.c may spoil one copy on the rank that the
 * argument names. Rank 1 prints the call and the offset of each byte that has come wrong. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD

enum {
    BLOCK = 2000,
    LARGE = 200 * BLOCK,
};

static int rank, culprit, *flips;
static char buffer[2 * LARGE];

static char right(int place)
{
    return (char)(place * 2654435761U >> 24);
}

static void begin(void)
{
    for (int place = 0; place < 2 * LARGE; place++)
        buffer[place] = (char)(rank == 0 ? right(place) : 0);
    MPI_Barrier(WORLD);
    *flips = rank == culprit;
}

static void end(const char *call, int bytes, int stride)
{
    *flips = 0;
    for (int offset = 0; offset < bytes && rank == 1; offset++) {
        int place = offset / BLOCK * stride + offset % BLOCK;
        if (buffer[place] != right(place))
            printf("%s %d\n", call, offset);
    }
}

int main(int argc, char **argv)
{
    MPI_Request request;
    MPI_Datatype strided;
    flips = dlsym(RTLD_DEFAULT, "picky_flips");
    culprit = argv[1][0] - '0';
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Type_vector(2, BLOCK, 2 * BLOCK, MPI_BYTE, &strided);
    MPI_Type_commit(&strided);

    begin();
    if (rank == 0)
        MPI_Send(buffer, BLOCK, MPI_BYTE, 1, 0, WORLD);
    else
        MPI_Recv(buffer, BLOCK, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    end("MPI_Recv", BLOCK, BLOCK);

    begin();
    if (rank == 0)
        MPI_Isend(buffer, LARGE, MPI_BYTE, 1, 0, WORLD, &request);
    else
        MPI_Irecv(buffer, LARGE, MPI_BYTE, 0, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    end("MPI_Irecv", LARGE, BLOCK);

    begin();
    MPI_Sendrecv(buffer, 1, strided, rank == 0 ? 1 : MPI_PROC_NULL, 0,
                 rank == 0 ? buffer + LARGE : buffer, 1, strided, rank == 1 ? 0 : MPI_PROC_NULL, 0,
                 WORLD, MPI_STATUS_IGNORE);
    end("MPI_Sendrecv", 2 * BLOCK, 2 * BLOCK);

    begin();
    MPI_Bcast(buffer, LARGE, MPI_BYTE, 0, WORLD);
    end("MPI_Bcast", LARGE, BLOCK);

    MPI_Type_free(&strided);
    MPI_Finalize();
    return 0;
}
