/* A module's messages. Formats must be literals, and no newline is added. Once MPI is up with more
 * than one rank, each message begins with the rank. */
#ifndef PNMPI_DEBUG_IO_H
#define PNMPI_DEBUG_IO_H

#include <pnmpi/attributes.h>

#ifndef PNMPI_MESSAGE_PREFIX
#define PNMPI_MESSAGE_PREFIX "PnMPI"
#endif

STRATA_BEGIN_DECLS

/* The bits of the variable PNMPI_DBGLEVEL. */
typedef enum pnmpi_debug_level {
    PNMPI_DEBUG_INIT = 1,
    PNMPI_DEBUG_MODULE = 2,
    PNMPI_DEBUG_CALL = 4
} PNMPI_debug_level_t;

STRATA_API void pnmpi_print_debug(PNMPI_debug_level_t level, const char *format, ...)
    STRATA_PRINTF(2, 3);
STRATA_API void pnmpi_print_warning(const char *format, ...) STRATA_PRINTF(1, 2);
STRATA_API void pnmpi_print_error(const char *prefix, const char *function, int line,
                                  const char *format, ...) STRATA_PRINTF(4, 5)
    __attribute__((noreturn));

STRATA_END_DECLS

/* On stdout, if PNMPI_DBGLEVEL has the level's bit. */
#ifdef PNMPI_NO_DEBUG
#define PNMPI_Debug(level, ...) ((void)0)
#else
#define PNMPI_Debug(level, ...) pnmpi_print_debug(level, "[" PNMPI_MESSAGE_PREFIX "] " __VA_ARGS__)
#endif

/* On stderr. */
#define PNMPI_Warning(...) pnmpi_print_warning("[" PNMPI_MESSAGE_PREFIX "] " __VA_ARGS__)

/* On stderr, and ends the job with status 1. Modules rely on the semicolon. */
#define PNMPI_Error(...) pnmpi_print_error(PNMPI_MESSAGE_PREFIX, __func__, __LINE__, __VA_ARGS__);

#endif
