/* Usage: steps STEP... Two ranks make the calls that the steps name, and print who saw them. */
#include "trace.h"

static MPI_Comm comm;
static MPI_Request request;

static void take_step(const char *step, int rank)
{
    int size;
    if (strcmp(step, "world") == 0)
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    else if (strcmp(step, "self") == 0)
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
    else if (strcmp(step, "inter") == 0)
        MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &comm);
    else if (strncmp(step, "name=", 5) == 0)
        MPI_Comm_set_name(comm, step + 5);
    else if (strcmp(step, "barrier") == 0)
        MPI_Barrier(comm);
    else if (strcmp(step, "type") == 0)
        MPI_Type_size(MPI_INT, &size);
    else if (strcmp(step, "ibarrier") == 0)
        MPI_Ibarrier(comm, &request);
    else if (strcmp(step, "wait") == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    else if (strcmp(step, "free") == 0)
        MPI_Comm_free(&comm);
    else if (strcmp(step, "phase") == 0)
        MPI_Pcontrol(1);
    else
        CHECK(!"a known step");
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    trace_clear();
    for (int i = 1; i < argc; i++)
        take_step(argv[i], rank);
    printf("%d: %s.\n", rank, trace);
    fflush(stdout);
    MPI_Finalize();
    return 0;
}
