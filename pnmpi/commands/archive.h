/* Patches the members of a static library. */
#ifndef PNMPI_COMMANDS_ARCHIVE_H
#define PNMPI_COMMANDS_ARCHIVE_H

#include "pnmpi/commands/rename.h"

bool archive_is(const bytes_t *file);

void archive_rename_symbols(bytes_t *file, renaming_t *renaming);

#endif
