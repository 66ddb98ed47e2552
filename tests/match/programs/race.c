/* Changes a send buffer that the library has yet to read; on two ranks. */
#include "cases.h"

static int large[1 << 17];

int main(void)
{
    const int count = sizeof(large) / sizeof(*large);
    MPI_Request request;
    begin(MPI_THREAD_SINGLE);
    if (rank == 0) {
        MPI_Isend(large, count, MPI_INT, 1, 0, WORLD, &request);
        large[count - 1] = 1;
    }
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Recv(large, count, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Wait(&request, IGNORE);
    return MPI_Finalize();
}
