/* Calls through the C++ bindings, where the library still has them. */
#include <mpi.h>

int main(int argc, char **argv)
{
#if defined(OMPI_BUILD_CXX_BINDINGS) && OMPI_BUILD_CXX_BINDINGS || defined(MPICH)
    MPI::Init(argc, argv);
    MPI::COMM_WORLD.Barrier();
#else
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
