/* Declares all that an MPI exports, with its extensions and the functions that it hides by default.
 * For generators and their output. Include it first. */
#ifndef MODULES_WHOLE_MPI_H
#define MODULES_WHOLE_MPI_H

#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#define OMPI_WANT_MPI_INTERFACE_WARNING 0

#include <mpi.h>
#if __has_include(<mpi-ext.h>) && defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#endif
