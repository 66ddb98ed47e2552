/* A PMPI tool that prints the calls which reach it on rank 0, with their tags and the innermost
 * constructor of their datatypes. */
#include <mpi.h>
#include <stdio.h>

static int has_vector(MPI_Datatype type)
{
    int integers[8], counts[3], combiner = 0, found = 0;
    MPI_Aint addresses[8];
    MPI_Datatype parts[8];
    PMPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &combiner);
    if (combiner != MPI_COMBINER_STRUCT)
        return combiner == MPI_COMBINER_VECTOR;
    PMPI_Type_get_contents(type, counts[0], counts[1], counts[2], integers, addresses, parts);
    for (int i = 0; i < counts[2]; i++) {
        int vector = has_vector(parts[i]);
        if (vector)
            PMPI_Type_free(&parts[i]);
        found |= vector;
    }
    return found;
}

static void show(const char *name, int tag, MPI_Datatype type)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("witness: %s %d %s\n", name, tag, has_vector(type) ? "vector" : "other");
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
#define MESSAGE const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define WITNESS(name, parameters, label, datatype, ...)                                            \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        show(#name, label, datatype);                                                              \
        return PMPI_##name(__VA_ARGS__);                                                           \
    }

WITNESS(Send, (MESSAGE), tag, type, buffer, count, type, peer, tag, comm)
WITNESS(Ssend, (MESSAGE), tag, type, buffer, count, type, peer, tag, comm)
WITNESS(Bsend, (MESSAGE), tag, type, buffer, count, type, peer, tag, comm)
WITNESS(Isend, (MESSAGE, MPI_Request *request), tag, type, buffer, count, type, peer, tag, comm,
        request)
WITNESS(Comm_dup, (MPI_Comm comm, MPI_Comm *copy), 0, MPI_INT, comm, copy)
WITNESS(Type_commit, (MPI_Datatype * type), 0, *type, type)
WITNESS(Request_free, (MPI_Request * request), 0, MPI_INT, request)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
