/* The module `empty`, whose generated wrappers forward every call. */
#include <strata/module.h>

STRATA_MODULE(empty, .summary = "Forward every call: a layer that only costs.");
