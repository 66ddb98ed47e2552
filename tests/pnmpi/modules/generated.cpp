/* A C++ tool of the shape that wrapper generators give: a guard against re-entry, its own
 * declarations of PMPI_X, weak Fortran initialisers, and Fortran wrappers in all four spellings
 * that call the C ones. Its hook has the old type. */
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX

#include <cstdio>
#include <pnmpi/debug_io.h>
#include <pnmpimod.h>

#pragma weak pmpi_init_

static int in_wrapper;

extern "C" {
void pmpi_init_(MPI_Fint *error);
int PMPI_Barrier(MPI_Comm comm);

int PNMPI_RegistrationPoint()
{
    return PNMPI_Service_RegisterModule("generated") - 1;
}

int MPI_Barrier(MPI_Comm comm)
{
    PNMPI_modHandle_t self = PNMPI_MODHANDLE_NULL;
    if (in_wrapper)
        return PMPI_Barrier(comm);
    in_wrapper = 1;
    PNMPI_Service_GetModuleByName("generated", &self);
    std::printf(" generated@%d", self);
    int result = PMPI_Barrier(comm);
    in_wrapper = 0;
    return result;
}

static int fortran_init;

int MPI_Init(int *argc, char ***argv)
{
    int result = 0;
    if (fortran_init && pmpi_init_ != nullptr)
        pmpi_init_(&result);
    else
        result = PMPI_Init(argc, argv);
    return result;
}

#define FORTRAN_WRAPPERS(barrier, init)                                                            \
    void barrier(MPI_Fint *comm, MPI_Fint *error)                                                  \
    {                                                                                              \
        *error = MPI_Barrier(MPI_Comm_f2c(*comm));                                                 \
    }                                                                                              \
    void init(MPI_Fint *error)                                                                     \
    {                                                                                              \
        fortran_init = 1;                                                                          \
        *error = MPI_Init(nullptr, nullptr);                                                       \
    }

FORTRAN_WRAPPERS(MPI_BARRIER, MPI_INIT)
FORTRAN_WRAPPERS(mpi_barrier, mpi_init)
FORTRAN_WRAPPERS(mpi_barrier_, mpi_init_)
FORTRAN_WRAPPERS(mpi_barrier__, mpi_init__)
}
