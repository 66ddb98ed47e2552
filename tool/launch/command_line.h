/* Recognises the parts of the command that `strata run` was given. */
#ifndef TOOL_LAUNCH_COMMAND_LINE_H
#define TOOL_LAUNCH_COMMAND_LINE_H

#include "config/arena.h"

/* The place of mpirun, mpiexec, srun or the like, which may follow `time` or `env`; else -1. */
int command_line_launcher(config_names_t command);

/* A good guess at the MPI program, to name the run after. */
const char *command_line_program(config_arena_t *arena, config_names_t command);

/* Whether `word` is one of the flags, which are written without dashes, with one dash or two. */
bool command_line_is_flag(const char *word, const char *const *flags);

/* Whether it names hosts, or has a launcher that is given them by a batch system. */
bool command_line_spreads(config_names_t command);

/* Whether it hands a job to a batch system, and may return before that has begun. */
bool command_line_submits(config_names_t command);

#endif
