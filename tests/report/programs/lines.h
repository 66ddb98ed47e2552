/* The parts of lines.c that lie in other files. */
#ifndef TESTS_REPORT_PROGRAMS_LINES_H
#define TESTS_REPORT_PROGRAMS_LINES_H

#include <mpi.h>

void elsewhere(MPI_Comm comm, MPI_Comm *out);

static inline void collect(int *value, int *sum)
{
    MPI_Reduce(value, sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD); /* in a header */
}

#endif
