/* Names that libstrata.so answers to, so that a linker sees a use for -lpnmpi. The library is an
 * ELF filter: the loader looks in libstrata.so first, and never finds these.
 *
 * Under --as-needed the linker must still see a use for MPI and its Fortran binding. So the names
 * of MPI_Finalize are left to them, and PMPI_Init is asked for, though never called. */
#include <stdio.h>
#include <stdlib.h>
#include <strata/base.h>

__asm__(".globl PMPI_Init");

static void placeholder(void)
{
    fputs("strata: error: the dynamic loader does not support the filter in libpnmpi\n"
          "strata: hint: link or preload libstrata.so ahead of it\n",
          stderr);
    abort();
}

#define C_FUNCTION(index, name, token)                                                             \
    STRATA_API void name(void) __attribute__((alias("placeholder")));
#ifdef WITH_FORTRAN
#define FORTRAN_FUNCTION C_FUNCTION
#else
#define FORTRAN_FUNCTION(index, name, token)
#endif
#include "pnmpi-placeholders.def"
