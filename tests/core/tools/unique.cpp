/* A C++ tool whose count is a static of an inline function, which g++ makes unique in the process.
 */
#include <cstdio>
#include <mpi.h>

inline int &barriers()
{
    static int count;
    return count;
}

int MPI_Barrier(MPI_Comm comm)
{
    barriers()++;
    return PMPI_Barrier(comm);
}

int MPI_Finalize()
{
    std::printf("tool: %d barriers, 0 allreduces\n", barriers());
    return PMPI_Finalize();
}
