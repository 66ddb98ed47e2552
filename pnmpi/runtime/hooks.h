/* Calls the modules' hooks. */
#ifndef PNMPI_RUNTIME_HOOKS_H
#define PNMPI_RUNTIME_HOOKS_H

#include <stdbool.h>

/* Reads each PNMPI_ModuleName. */
void hooks_read_names(void);

/* Calls the hook in every module that has it, from the top of the first stack on. */
void hooks_call_all(const char *hook);

#endif
