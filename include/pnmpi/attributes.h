/* Compiler attributes, under the names that PnMPI's modules know. */
#ifndef PNMPI_ATTRIBUTES_H
#define PNMPI_ATTRIBUTES_H

#include <strata/base.h>

#define PNMPI_UNUSED __attribute__((unused))
#define PNMPI_INTERNAL __attribute__((visibility("hidden")))
#define PNMPI_HIDDEN __attribute__((visibility("hidden")))
#define PNMPI_FUNCTION_CONST __attribute__((const))
#define PNMPI_FUNCTION_NORETURN __attribute__((noreturn))
#define PNMPI_FUNCTION_PRINTF(string, first) STRATA_PRINTF(string, first)
#define PNMPI_FUNCTION_ARG_NONNULL(...) __attribute__((nonnull(__VA_ARGS__)))
#define PNMPI_FUNCTION_ARG_NONNULL_ALL __attribute__((nonnull))

/* Calls skip the procedure linkage table, which saves a jump in each layer. */
#if defined(__has_attribute)
#if __has_attribute(noplt)
#define PNMPI_DIRECT __attribute__((noplt))
#endif
#endif
#ifndef PNMPI_DIRECT
#define PNMPI_DIRECT
#endif

#endif
