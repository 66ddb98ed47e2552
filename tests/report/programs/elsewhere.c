/* A second compilation unit of lines.c. */
#include "lines.h"

__attribute__((noinline)) void elsewhere(MPI_Comm comm, MPI_Comm *out)
{
    MPI_Comm_dup(comm, out); /* two jumps away */
}
