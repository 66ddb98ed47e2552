/* A case is one call on one line. The test reads what to expect from the comment on that line:
 * MISMATCH and OVERRUN are errors, their lower-case forms warnings, and "?" marks a finding that
 * optimised code may hide. A line with no such comment must have no finding. */
#ifndef TESTS_TYPES_CASES_H
#define TESTS_TYPES_CASES_H

#include <mpi.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

/* A persistent send is checked when it is made. It is never started, so a wrong one does no harm.
 */
static MPI_Request request;
#define SEND(buffer, count, type)                                                                  \
    (MPI_Send_init(buffer, count, type, 0, 0, MPI_COMM_SELF, &request), MPI_Request_free(&request))

static inline MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

static inline MPI_Datatype two_fields(MPI_Aint first_at, int first_count, MPI_Datatype first,
                                      MPI_Aint second_at, int second_count, MPI_Datatype second)
{
    int counts[] = {first_count, second_count};
    MPI_Aint places[] = {first_at, second_at};
    MPI_Datatype fields[] = {first, second}, type;
    MPI_Type_create_struct(2, counts, places, fields, &type);
    return committed(type);
}

static inline MPI_Datatype strided(int count, MPI_Aint stride, MPI_Datatype item)
{
    MPI_Datatype type;
    MPI_Type_create_hvector(count, 1, stride, item, &type);
    return committed(type);
}

/* Keeps a pointer alive up to here. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

#endif
