/* Puts a plan into this process's environment, for the job to inherit. */
#ifndef TOOL_LAUNCH_ENVIRONMENT_H
#define TOOL_LAUNCH_ENVIRONMENT_H

#include "tool/cli.h"

/* Sets all but STRATA_OUT. Returns the names of the variables that every rank needs, that one
 * included. Exits if the plan cannot be passed on. */
config_names_t environment_export(const cli_t *cli, const config_plan_t *plan);

/* Removes the variable if `value` is NULL. */
void environment_set(const cli_t *cli, const char *name, const char *value);

/* Adds an item to the end of a list in a variable, which may be unset. */
void environment_append(const cli_t *cli, const char *name, const char *separator,
                        const char *item);

/* The names of all variables that start so. */
config_names_t environment_names(const cli_t *cli, const char *start);

#endif
