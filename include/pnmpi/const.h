/* PNMPI_CONST marks the parameters that MPI-3 made const, for wrappers that suit any version. */
#ifndef PNMPI_CONST_H
#define PNMPI_CONST_H

#include <mpi.h>

#if MPI_VERSION >= 3
#define PNMPI_CONST const
#else
#define PNMPI_CONST
#endif

#endif
