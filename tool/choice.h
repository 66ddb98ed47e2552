/* The chain that the user chose with --with, --config and --set. */
#ifndef TOOL_CHOICE_H
#define TOOL_CHOICE_H

#include "tool/cli.h"

typedef struct choice {
    config_names_t lists; /* each --with */
    config_names_t settings;
    const char *file;
    const char *mpi;
    bool for_job; /* STRATA_LENIENT applies */
    config_archive_linker_t link_archive;
} choice_t;

/* The values of these flags in a subcommand's table. */
enum {
    CHOICE_WITH = 'w',
    CHOICE_CONFIG = 'c',
    CHOICE_SET = 's',
    CHOICE_MPI = 'm'
};

/* Notes one of them, with `value` as its argument. */
void choice_add(const cli_t *cli, choice_t *choice, int flag, const char *value);

/* With no list or file: the usual configuration file, else the preset `default`. Exits on a
 * mistake. */
config_plan_t choice_plan(const cli_t *cli, const choice_t *choice);

#endif
