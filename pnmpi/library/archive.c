/* What only libpnmpi.a needs, where the core is part of the program. */
#include <pnmpi-config.h>
#include <strata/base.h>

/* Where the core finds its modules. */
STRATA_API const char strata_prefix[] = PNMPI_INSTALL_PREFIX;

/* The program now defines every MPI function itself, so --as-needed would drop MPI and its Fortran
 * bindings. Nothing is relocated against these names, so those that are missing do no harm. */
__asm__(".globl PMPI_Init, pmpi_init_, pmpi_init_f08_, pmpir_init_f08_");
