/* The runtime's own messages, in PnMPI's form. */
#ifndef PNMPI_RUNTIME_SAY_H
#define PNMPI_RUNTIME_SAY_H

#include <pnmpi/debug_io.h>

/* Reads the debug variables, and ends the process if one is wrong. */
void say_open(void);

/* MPI is up, so the rank is known. */
void say_start(void);

bool say_debugs(PNMPI_debug_level_t level);

#define say_debug(level, ...) say_if(level, "[PnMPI] " __VA_ARGS__)
#define say_warning(...) say_always("[PnMPI] " __VA_ARGS__)

void say_if(PNMPI_debug_level_t level, const char *format, ...) STRATA_PRINTF(2, 3);
void say_always(const char *format, ...) STRATA_PRINTF(1, 2);

#endif
