/* What the subcommands share: their surroundings, their flags and the form of their messages. */
#ifndef TOOL_CLI_H
#define TOOL_CLI_H

#include "config/arena.h"
#include "config/plan.h"

#include <getopt.h>

enum {
    CLI_EXIT_USAGE = 2,
    CLI_DONE = -1
};

typedef struct cli {
    config_arena_t *arena; /* lives until exit */
    const char *prefix;    /* of the installation */
    const char *command;   /* the subcommand */
    const char *help;      /* its --help */
    int argc;
    char **argv; /* argv[0] is the subcommand */
} cli_t;

/* The value of the next flag in the table, with its argument in `optarg`; or CLI_DONE, with the
 * operands from `optind` on. Exits after --help and after a mistake. With `ends_at_operand`,
 * whatever follows the first operand is an operand too. */
int cli_next_flag(const cli_t *cli, const struct option *flags, bool ends_at_operand);

/* The only operand, or NULL. Exits if there are several. */
const char *cli_operand(const cli_t *cli);

/* Checks the argument of --mpi. */
const char *cli_mpi_family(const cli_t *cli, const char *name);

/* Both print one message, however many ranks run this command, and exit. */
_Noreturn void cli_fail(const config_error_t *error, int status);
_Noreturn void cli_fail_usage(const cli_t *cli, const char *format, ...) STRATA_PRINTF(2, 3);

/* As cli_fail_usage, for a `word` that is none of the `known` ones of its `kind`. */
_Noreturn void cli_fail_unknown(const cli_t *cli, const char *kind, const char *word,
                                config_names_t known);

int config_command(const cli_t *cli);
int merge_command(const cli_t *cli);
int modules_command(const cli_t *cli);
int path_command(const cli_t *cli);
int prelink_command(const cli_t *cli);
int reproduce_command(const cli_t *cli);
int run_command(const cli_t *cli);
int stacks_command(const cli_t *cli);

extern const char config_help[];
extern const char merge_help[];
extern const char modules_help[];
extern const char path_help[];
extern const char prelink_help[];
extern const char reproduce_help[];
extern const char run_help[];
extern const char stacks_help[];

#endif
