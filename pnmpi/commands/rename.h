/* Renames the MPI symbols of an ELF file. */
#ifndef PNMPI_COMMANDS_RENAME_H
#define PNMPI_COMMANDS_RENAME_H

#include "pnmpi/commands/bytes.h"

typedef struct renaming {
    const char *prefix; /* three characters for the MPI of MPI_X, or NULL */
    bool verbose;
    size_t dynamic_count;
    size_t generic_count;
} renaming_t;

void rename_symbols(bytes_t *file, renaming_t *renaming);

#endif
