/* Programs that finish only because the library buffers; on four ranks. */
#include "cases.h"

static void receive(int from, int tag)
{
    MPI_Recv(in, 1000, MPI_INT, from, tag, WORLD, IGNORE);
}

/* clang-format off */
static void sends_first(void)
{
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Send(out, 1, MPI_INT, 1, 0, WORLD); /* expect: deadlock warning needs-buffering 0-1 */
        receive(1, 0);
    } else if (rank == 1) {
        MPI_Send(out, 1, MPI_INT, 0, 0, WORLD); /* the other send */
        receive(MPI_ANY_SOURCE, 0);
    }
    for (int i = 0; i < 200; i++) {
        MPI_Send(out, 1, MPI_INT, (rank + 1) % size, 1, WORLD); /* expect: deadlock warning needs-buffering 0-3 */
        receive((rank + size - 1) % size, 1);
    }
    if (rank >= 2) {
        requests[1] = MPI_REQUEST_NULL;
        MPI_Isend(out, 1, MPI_INT, rank ^ 1, 2, WORLD, &requests[0]); /* expect: deadlock warning needs-buffering 2-3 */
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
        receive(rank ^ 1, 2);
    }
    if (rank == 3) {
        MPI_Send(out, 1, MPI_INT, 3, 3, WORLD); /* expect: deadlock warning needs-buffering 3 */
        receive(3, 3);
    }
}

static void overtaking(void)
{
    if (rank == 2) {
        MPI_Send(out, 1, MPI_INT, 1, 4, WORLD); /* expect: deadlock warning needs-buffering 1-2 */
        MPI_Send(out, 1, MPI_INT, 1, 5, WORLD);
    } else if (rank == 1) {
        receive(2, 5);
        receive(2, 4);
    }
}

static void across_collectives(void)
{
    MPI_Request request;
    if (rank == 3)
        MPI_Send(out, 1000, MPI_INT, 2, 6, WORLD); /* expect: deadlock warning needs-buffering 2-3 */
    for (int i = 0; i < 100; i++)
        MPI_Barrier(WORLD);
    if (rank == 2)
        receive(3, 6);

    if (rank == 1)
        MPI_Send(out, 1, MPI_INT, 0, 7, WORLD); /* expect: deadlock warning needs-buffering 0-1 */
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, IGNORE);
    if (rank == 0)
        receive(1, 7);

    /* The root must leave the broadcast before rank 1 enters it. */
    for (int i = 0; i < 20; i++) {
        if (rank == 1)
            receive(0, 8);
        MPI_Bcast(in, 1, MPI_INT, 0, WORLD); /* expect: deadlock warning needs-loose-collective 0-1 */
        if (rank == 0)
            MPI_Send(out, 1, MPI_INT, 1, 8, WORLD);
    }
}
/* clang-format on */

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    sends_first();
    overtaking();
    across_collectives();
    return MPI_Finalize();
}
