/* The wrappers of one layer, as a module for PnMPI; with -DTRACKED one that registers a service.
 * With -DLAYER=A and -DBELOW=B they are instead A_X, which call B_X, to be linked by hand. */
#include <pnmpi/hooks.h>
#include <pnmpimod.h>

#ifdef LAYER
#define JOIN(prefix, name) prefix##_##name
#define NAMED(prefix, name) JOIN(prefix, name)
#define OWN(name) NAMED(LAYER, name)
#define NEXT(name) NAMED(BELOW, name)
__typeof__(MPI_Comm_rank) NEXT(Comm_rank);
__typeof__(MPI_Recv) NEXT(Recv);
__typeof__(MPI_Sendrecv) NEXT(Sendrecv);
#else
#define OWN(name) MPI_##name
#define NEXT(name) XMPI_##name
#endif

static volatile long calls;

int OWN(Comm_rank)(MPI_Comm comm, int *rank)
{
    calls++;
    return NEXT(Comm_rank)(comm, rank);
}

int OWN(Recv)(void *data, int n, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Status *status)
{
    calls++;
    return NEXT(Recv)(data, n, type, from, tag, comm, status);
}

int OWN(Sendrecv)(const void *out, int n, MPI_Datatype type, int to, int tag, void *in, int m,
                  MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status *status)
{
    calls++;
    return NEXT(Sendrecv)(out, n, type, to, tag, in, m, in_type, from, in_tag, comm, status);
}

#ifdef TRACKED
void PNMPI_RegistrationPoint(void)
{
    PNMPI_Service_RegisterService(&(PNMPI_Service_descriptor_t){.name = "unused"});
}
#endif
