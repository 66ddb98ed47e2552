/* `strata cc`. */
#ifndef TOOL_CC_CC_COMMAND_H
#define TOOL_CC_CC_COMMAND_H

#include "tool/cli.h"

int cc_command(const cli_t *cli);
extern const char cc_help[];

#endif
