/* A user's module that says that it changes what messages hold. */
#include <strata/module.h>

STRATA_MODULE(wired, .flags = STRATA_MODULE_ON_WIRE);
