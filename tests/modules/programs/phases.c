/* Usage: phases LEVEL... In phase N it broadcasts N + 1 ints, and starts a persistent send of one.
 * The level "abort" ends the job there, and "kill" ends it with no chance to save. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    static int values[64];
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Send_init(values, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    for (int phase = 0; phase < argc; phase++) {
        if (strcmp(argv[phase], "abort") == 0)
            MPI_Abort(MPI_COMM_WORLD, 3); /* the end */
        if (strcmp(argv[phase], "kill") == 0)
            raise(SIGKILL);
        if (phase > 0)
            MPI_Pcontrol((int)strtol(argv[phase], NULL, 10), "more", 1.5);
        MPI_Bcast(values, phase + 1, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Start(&request);
        MPI_Recv(&values[63], 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    MPI_Finalize();
    return 0;
}
