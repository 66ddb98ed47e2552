/* Shows rank 0 a block of data from every rank, in order and unseen by other layers. Rank 0 asks
 * each rank in turn, so it never holds more than one block. For modules that print a table. */
#ifndef MODULES_IN_TURN_H
#define MODULES_IN_TURN_H

#include <strata/chain.h>
#include <strata/module.h>

/* The MPI function `name`, past the layers that may be bypassed. For paths that are not hot. */
#define QUIET(self, name) ((__typeof__(PMPI_##name) *)strata_function_quiet(self, "MPI_" #name))

typedef void (*in_turn_show_t)(int rank, const void *block, int size);

/* Collective over MPI_COMM_WORLD. `block` holds `size` bytes and has room for `capacity`; on rank 0
 * it is overwritten. Returns the process's rank, or -1 if MPI has failed. */
static inline int in_turn(const strata_instance_t *self, void *block, int size, int capacity,
                          in_turn_show_t show)
{
    MPI_Comm comm;
    MPI_Group group;
    MPI_Status status;
    int rank = -1, ranks = 0;
    /* A duplicate would run the copy callbacks of the program's attributes. */
    if (QUIET(self, Comm_group)(MPI_COMM_WORLD, &group) != MPI_SUCCESS)
        return -1;
    int error = QUIET(self, Comm_create)(MPI_COMM_WORLD, group, &comm);
    QUIET(self, Group_free)(&group);
    if (error != MPI_SUCCESS)
        return -1;

    QUIET(self, Comm_rank)(comm, &rank);
    QUIET(self, Comm_size)(comm, &ranks);
    if (rank == 0) {
        show(0, block, size);
    } else {
        QUIET(self, Recv)(NULL, 0, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
        QUIET(self, Send)(block, size, MPI_BYTE, 0, 0, comm);
    }
    for (int other = 1; rank == 0 && other < ranks; other++) {
        QUIET(self, Send)(NULL, 0, MPI_BYTE, other, 0, comm);
        if (QUIET(self, Recv)(block, capacity, MPI_BYTE, other, 0, comm, &status) == MPI_SUCCESS &&
            QUIET(self, Get_count)(&status, MPI_BYTE, &size) == MPI_SUCCESS)
            show(other, block, size);
    }
    QUIET(self, Comm_free)(&comm);
    return rank;
}

#endif
