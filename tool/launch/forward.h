/* Makes MPI launchers pass variables of this process's environment to all ranks on all nodes. */
#ifndef TOOL_LAUNCH_FORWARD_H
#define TOOL_LAUNCH_FORWARD_H

#include "tool/cli.h"

/* Returns the command to run. It differs only where its own flags would hold the variables back. */
config_names_t forward_variables(const cli_t *cli, config_names_t names, config_names_t command);

#endif
