/* The buffers of each kind of call, on two ranks. cases.h has the rules. A wrong call stays within
 * the padding of a heap block, or is never started. */
#include "cases.h"

#define WORLD MPI_COMM_WORLD
#define JUNK ((MPI_Datatype)0)

static int rank;

/* glibc gives 24 bytes for these 12. */
static int *three_ints(void)
{
    return calloc(3, sizeof(int));
}

static void messages(void)
{
    int whole[4] = {0}, peer = 1 - rank, *three = three_ints();
    float real[4] = {0};
    MPI_Request pending;
    MPI_Message message;
    MPI_Send(whole, 99, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD);
    MPI_Isend(whole, 2, MPI_INT, peer, 0, WORLD, &pending);
    MPI_Recv(three, 4, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE); /* OVERRUN */
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    MPI_Isend(real, 2, MPI_INT, peer, 0, WORLD, &pending); /* MISMATCH */
    MPI_Mprobe(peer, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(real, 2, MPI_INT, &message, MPI_STATUS_IGNORE); /* MISMATCH */
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    MPI_Status s;
    MPI_Sendrecv(whole, 4, MPI_INT, peer, 0, real, 4, MPI_INT, peer, 0, WORLD, &s); /* MISMATCH */
    MPI_Sendrecv_replace(real, 4, MPI_INT, peer, 0, peer, 0, WORLD, &s);            /* MISMATCH */
    int position = 0;
    char packed[64];
    MPI_Pack(real, 4, MPI_INT, packed, sizeof(packed), &position, WORLD); /* MISMATCH */
    free(three);
}

static void collectives(void)
{
    int one = 0, two[2] = {0}, four[4] = {0}, *three = three_ints();
    int ones[] = {1, 1}, twos[] = {2, 2}, apart[] = {0, 2}, steps[] = {0, 1};
    double real[2] = {0};
    void *gathered = rank == 0 ? (void *)two : real;
    MPI_Gather(&one, 1, MPI_INT, gathered, rank == 0 ? 1 : 99, rank == 0 ? MPI_INT : JUNK, 0,
               WORLD);
    MPI_Gatherv(&one, 1, MPI_INT, gathered, rank ? NULL : ones, rank ? NULL : steps, MPI_INT, 0,
                WORLD);
    MPI_Reduce(four, gathered, 2, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Scatter(gathered, 1, MPI_INT, rank == 0 ? MPI_IN_PLACE : &one, 1, MPI_INT, 0, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 99, JUNK, four, 2, MPI_INT, WORLD);
    MPI_Exscan(two, rank == 0 ? (void *)real : four, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter(four, two, twos, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgatherv(&one, 1, MPI_INT, three, ones, apart, MPI_INT, WORLD);

    MPI_Allgather(two, 2, MPI_INT, three, 2, MPI_INT, WORLD);                  /* OVERRUN */
    MPI_Allgatherv(two, 2, MPI_INT, three, twos, apart, MPI_INT, WORLD);       /* OVERRUN */
    MPI_Alltoall(three, 2, MPI_INT, four, 2, MPI_INT, WORLD);                  /* OVERRUN */
    MPI_Scatter(three, 2, MPI_INT, two, 2, MPI_INT, 1, WORLD);                 /* OVERRUN */
    MPI_Reduce_scatter_block(MPI_IN_PLACE, three, 2, MPI_INT, MPI_SUM, WORLD); /* OVERRUN */
    MPI_Allreduce(MPI_IN_PLACE, real, 2, MPI_LONG, MPI_SUM, WORLD);            /* MISMATCH */
    MPI_Bcast(real, 2, MPI_LONG, 0, WORLD);                                    /* MISMATCH */

    struct {
        int whole;
        float real;
    } mixed = {0, 0};
    int bytes[] = {0, sizeof(int)};
    MPI_Datatype both[] = {MPI_INT, MPI_FLOAT}, ints[] = {MPI_INT, MPI_INT};
    MPI_Datatype mine[] = {both[rank], both[rank]};
    void *in = rank == 0 ? (void *)two : (float[2]){0};
    MPI_Alltoallw(&mixed, ones, bytes, both, in, ones, bytes, mine, WORLD);
    MPI_Alltoallw(&mixed, ones, bytes, ints, two, ones, bytes, ints, WORLD); /* MISMATCH */

    /* The last block is for no neighbour on rank 1, and the first on rank 0. */
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(two, 2, MPI_INT, rank == 0 ? four : three, 2, MPI_INT, line);
    MPI_Neighbor_allgather(two, 2, MPI_INT, three, 2, MPI_INT, line); /* OVERRUN */
    MPI_Comm_free(&line);
    free(three);
}

static void windows(void)
{
    int whole = 0, result = 0, *three = three_ints();
    float real = 0;
    MPI_Win window;
    MPI_Win_create(three, 16, sizeof(int), MPI_INFO_NULL, WORLD, &window); /* OVERRUN */
    MPI_Win_fence(0, window);
    MPI_Put(&real, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window); /* MISMATCH */
    MPI_Win_fence(0, window);
    MPI_Get(&real, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window); /* MISMATCH */
    MPI_Win_fence(0, window);
    MPI_Fetch_and_op(&real, &result, MPI_INT, 1 - rank, 0, MPI_NO_OP, window);
    MPI_Win_fence(0, window);
    MPI_Compare_and_swap(&whole, &real, &result, MPI_INT, 1 - rank, 0, window); /* MISMATCH */
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    free(three);
}

static void files(void)
{
    float real[2] = {0};
    int *three = three_ints();
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 0, real, 2, MPI_FLOAT, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, 8, real, 2, MPI_INT, MPI_STATUS_IGNORE); /* MISMATCH */
    MPI_File_read_all(file, three, 4, MPI_INT, MPI_STATUS_IGNORE);   /* OVERRUN */
    MPI_File_close(&file);
    free(three);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    messages();
    collectives();
    windows();
    files();
    MPI_Finalize();
    return 0;
}
