/* The traffic that the tests of PnMPI's modules watch, on two ranks. It leaks a type and a request.
 */
#include "check.h"
#include "forms.h"

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */

static void messages(int rank, MPI_Datatype mixed)
{
    struct {
        int number;
        double pair[2];
    } items[2] = {{1, {2, 3}}, {4, {5, 6}}};
    MPI_Status status = {.MPI_ERROR = 77};
    int count = 0, in[4];
    if (rank == 0) {
        MPI_Send(items, 2, mixed, 1, 100, MPI_COMM_WORLD);
    } else {
        MPI_Recv(items, 2, mixed, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, mixed, &count);
        CHECK(count == 2 && status.MPI_TAG == 100 && status.MPI_ERROR == 77);
    }

    for (int form = 0; form < FORMS; form++) {
        MPI_Request requests[2] = {MPI_REQUEST_NULL};
        if (rank == 0)
            MPI_Issend(&form, 1, MPI_INT, 1, form, MPI_COMM_WORLD, &requests[1]);
        else
            MPI_Irecv(in, 4, MPI_INT, 0, form, MPI_COMM_WORLD, &requests[1]);
        complete_by(form, requests);
    }

    MPI_Request twins[2];
    for (int i = 0; i < 2; i++)
        MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 20 + i, MPI_COMM_WORLD, &twins[i]);
    MPI_Wait(&twins[1], MPI_STATUS_IGNORE);
    MPI_Wait(&twins[0], MPI_STATUS_IGNORE);
}

static void collectives(int rank)
{
    int data[8] = {0}, sum[2];
    MPI_Bcast(data, 3, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Gatherv(rank == 1 ? MPI_IN_PLACE : data, 1, MPI_INT, data, (int[]){1, 2}, (int[]){5, 1},
                MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Alltoall(data, 2, MPI_INT, data + 4, 2, MPI_INT, MPI_COMM_WORLD);
    MPI_Scan(data, sum, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

int main(void)
{
    MPI_Datatype mixed;
    MPI_Request leaked;
    int provided, rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(freopen(rank == 0 ? "out.0" : "out.1", "w", stdout) != NULL);
    MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &mixed);
    MPI_Type_commit(&mixed);
    messages(rank, mixed);
    collectives(rank);
    if (rank == 0)
        MPI_Type_free(&mixed);
    else
        MPI_Ssend_init(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &leaked);
    return MPI_Finalize();
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
