/* Tells a core that is linked into the program where its modules are. */
#include <pnmpi-config.h>
#include <strata/base.h>

STRATA_API const char strata_prefix[] = PNMPI_INSTALL_PREFIX;
