/* Three ranks talk where a switch by size parts them: across groups of one and two ranks, and from
 * a buffer with no byte to spare. Each also makes one reduction within its group. */
#include "check.h"

#include <mpi.h>
#include <string.h>

enum {
    COUNT = 4096
};

static int sent[COUNT];

static void receive_intact(MPI_Comm comm)
{
    static int received[2 * COUNT];
    MPI_Status status;
    int count;
    memset(received, 0, sizeof(received));
    MPI_Recv(received, 2 * COUNT, MPI_INT, 0, 0, comm, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(count == COUNT && memcmp(received, sent, sizeof(sent)) == 0);
}

static void send_buffered(MPI_Comm comm)
{
    static char buffer[sizeof(sent) + MPI_BSEND_OVERHEAD];
    void *address;
    int size;
    MPI_Buffer_attach(buffer, sizeof(buffer));
    MPI_Bsend(sent, COUNT, MPI_INT, 1, 0, comm);
    MPI_Buffer_detach(&address, &size);
}

int main(int argc, char **argv)
{
    MPI_Comm group, between;
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < COUNT; i++)
        sent[i] = i + 1;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &group);
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank == 0, 0, &between);
    if (rank == 0) {
        MPI_Send(sent, COUNT, MPI_INT, 0, 0, between);
    } else if (rank == 1) {
        receive_intact(between);
        send_buffered(group);
    } else {
        receive_intact(group);
    }
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, group);
    MPI_Comm_free(&between);
    MPI_Comm_free(&group);
    MPI_Finalize();
    return 0;
}
