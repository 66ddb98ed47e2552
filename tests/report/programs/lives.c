/* Usage: lives BARRIERS [spawn | wait]
 * Calls MPI_Barrier in phase 0 and once more in phase 1. Then it may spawn a copy of itself, or
 * wait until the file "go" exists. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Comm_get_parent(&other);
    if (argc > 2 && strcmp(argv[2], "spawn") == 0)
        MPI_Comm_spawn(argv[0], (char *[]){"100", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &other, MPI_ERRCODES_IGNORE);
    while (argc > 2 && strcmp(argv[2], "wait") == 0 && access("go", F_OK) != 0)
        usleep(20000);
    if (other != MPI_COMM_NULL) {
        PMPI_Barrier(other); /* or MPICH 5's parents may be gone before the child has started */
        MPI_Comm_disconnect(&other);
    }
    MPI_Finalize();
    return 0;
}
