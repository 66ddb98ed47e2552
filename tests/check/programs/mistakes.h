/* For programs that run above refuser.c. */
#ifndef TESTS_CHECK_MISTAKES_H
#define TESTS_CHECK_MISTAKES_H

#include <mpi.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define SELF MPI_COMM_SELF
#define IGNORE MPI_STATUS_IGNORE

/* The library never sees the call. */
#define BAD(call) (setenv("REFUSE", "", 1), (call), unsetenv("REFUSE"))

#endif
