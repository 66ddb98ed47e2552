/* Prepares the run directory before the job starts, and tidies it after. */
#ifndef TOOL_LAUNCH_OUTPUT_H
#define TOOL_LAUNCH_OUTPUT_H

#include "record/directory.h"
#include "tool/cli.h"

typedef struct output {
    char path[PATH_MAX];
    bool usable;     /* otherwise the job runs unrecorded */
    bool is_default; /* made up, and so removed if it stays empty */
} output_t;

/* `name` is that of --out, or NULL. Warns if the directory cannot be written, and exits if it holds
 * an earlier run. */
void output_open(const cli_t *cli, const launch_t *launch, const char *name, const char *program,
                 output_t *output);

bool output_has_records(const output_t *output);

void output_close(const output_t *output, const launch_t *launch);

#endif
