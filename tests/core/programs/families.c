/* One call of each family of functions that other tool stacks leave out. */
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

static void write_file(void)
{
    MPI_File file;
    MPI_Status status;
    int numbers[4] = {1, 2, 3, 4};
    MPI_File_open(MPI_COMM_SELF, "numbers", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
#ifdef MPICH
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external32", MPI_INFO_NULL);
#endif
    MPI_File_write(file, numbers, 4, MPI_INT, &status);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int provided, variables;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_cvar_get_num(&variables);
    MPI_Init(&argc, &argv);
#ifdef OMPI_HAVE_MPI_EXT_PCOLLREQ
    MPI_Request request;
    MPIX_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
#elif defined(OMPI_HAVE_MPI_EXT_FTMPI)
    int revoked;
    MPIX_Comm_is_revoked(MPI_COMM_WORLD, &revoked);
#else
    MPIX_Query_cuda_support();
#endif
#if MPI_VERSION >= 4
    MPI_Bcast_c(&variables, 1, MPI_INT, 0, MPI_COMM_WORLD);
#else
    MPI_Bcast(&variables, 1, MPI_INT, 0, MPI_COMM_WORLD);
#endif
    write_file();
    MPI_T_finalize();
    return MPI_Finalize();
}
