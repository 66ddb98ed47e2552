/* What the parts of the module `virtual` share. */
#ifndef VIRTUAL_H
#define VIRTUAL_H

#include "modules/whole_mpi.h"

#include "modules/in_turn.h"

#define LIBRARY(name) QUIET(virtual_self, name)

#pragma GCC visibility push(hidden)

/* This process's world. It is MPI_COMM_WORLD until MPI is up, and again at the very end. */
extern MPI_Comm virtual_world;
extern strata_instance_t *virtual_self;

/* Collective over the real world. `jobs` is how many worlds each program is split into. */
int worlds_create(const char *program, uint64_t jobs, MPI_Comm *world);

/* Around the library's initialisation, and when no more windows can be made. */
void windows_before_init(void);
void windows_after_init(void);
void windows_end(void);

/* Call both once `virtual_world` is set. */
int attributes_start(void);
int errors_start(void);
void errors_end(void);

/* Takes the program's handler for the world, which the real one has accepted. */
int errors_handler_set(MPI_Errhandler handler);

/* For a new communicator, which may have inherited its handler from the world. */
void errors_inherited(MPI_Comm comm);

/* After a successful query of the virtual world or another communicator: looks on the real one. */
void attributes_complete(MPI_Comm comm, int key, void *value, int *flag);

/* Where to delete an attribute. */
MPI_Comm attributes_holder(MPI_Comm comm, int key);

/* A callback that does the same, but is given MPI_COMM_WORLD in place of `virtual_world`. */
strata_function_t callback_disguise(strata_function_t callback);

#pragma GCC visibility pop

static inline MPI_Comm virtual_comm(MPI_Comm comm)
{
    return comm == MPI_COMM_WORLD ? virtual_world : comm;
}

#endif
