/* The small MPI of mpi.h. */
#include "mpi.h"

#include <stddef.h>

#define DEFINE(type, name, ...)                                                                    \
    type MPI_##name(__VA_ARGS__) __attribute__((weak, alias("PMPI_" #name)));                      \
    type PMPI_##name(__VA_ARGS__)

#define UNUSED(name)                                                                               \
    DEFINE(int, name, void)                                                                        \
    {                                                                                              \
        return 1;                                                                                  \
    }

static int started, finished;

UNUSED(Abort)
UNUSED(Comm_size)
UNUSED(File_open)
UNUSED(Get_library_version)
UNUSED(Init_thread)
UNUSED(Query_thread)

DEFINE(int, Init, int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return started++;
}

DEFINE(int, Finalize, void)
{
    return finished++;
}

DEFINE(int, Initialized, int *flag)
{
    return *flag = started, 0;
}

DEFINE(int, Finalized, int *flag)
{
    return *flag = finished, 0;
}

DEFINE(int, Comm_rank, MPI_Comm comm, int *rank)
{
    return *rank = 0, comm != MPI_COMM_WORLD;
}

DEFINE(int, Barrier, MPI_Comm comm)
{
    return comm != MPI_COMM_WORLD;
}

DEFINE(int, Allreduce, const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
       MPI_Comm comm)
{
    return in == NULL || out == NULL || count != 1 || type != MPI_INT || op != MPI_SUM ||
           comm != MPI_COMM_WORLD;
}

DEFINE(int, Pcontrol, int level, ...)
{
    return level < 0;
}

DEFINE(double, Wtime, void)
{
    return 12.5;
}

DEFINE(long, Rget_accumulate, long a, long b, long c, long d, long e, long f, long g, long h,
       long i, long j, long k, long l, long m)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k +
           12 * l + 13 * m;
}
