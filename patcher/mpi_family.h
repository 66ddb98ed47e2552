/* Tells which family of MPI a binary was built for. */
#ifndef PATCHER_MPI_FAMILY_H
#define PATCHER_MPI_FAMILY_H

#include "patcher/elf_file.h"

/* "mpich" or "openmpi" if `soname` is the C library of one, else NULL. */
const char *mpi_family_of_library(const char *soname);

/* The family that a tool was built for, or NULL if nothing in the file says. */
const char *mpi_family_of_tool(const elf_file_t *file);

/* "MPICH" or "Open MPI". */
const char *mpi_family_title(const char *family);

#endif
