/* Spawns one copy of itself. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        if (MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                           MPI_ERRCODES_IGNORE) != MPI_SUCCESS)
            other = MPI_COMM_NULL;
    }
    if (other != MPI_COMM_NULL)
        MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
