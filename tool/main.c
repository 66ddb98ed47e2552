/* The strata command: finds its installation and hands over to a subcommand. */
#include "config/locate.h"
#include "config/names.h"
#include "tool/cc/cc_command.h"
#include "tool/cli.h"
#include "tool/report/report.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct command {
    const char *name;
    int (*run)(const cli_t *cli);
    const char *help; /* NULL if it prints its own */
    const char *summary;
} command_t;

static int report(const cli_t *cli)
{
    return report_command(cli->argc, cli->argv);
}

static const command_t commands[] = {
    {"run", run_command, run_help, "run an MPI job under a chain of tools, and report on it"},
    {"report", report, NULL, "show what a run recorded: what went wrong, where, and what to do"},
    {"stacks", stacks_command, stacks_help, "ask a running job where each rank is now"},
    {"merge", merge_command, merge_help, "reduce a run to one summary, in parallel under mpirun"},
    {"reproduce", reproduce_command, reproduce_help,
     "write a small program that shows a library's fault"},
    {"modules", modules_command, modules_help, "list the modules, presets and options"},
    {"config", config_command, config_help, "check a configuration and show its chain"},
    {"cc", cc_command, cc_help, "compile so that the module `types` knows the types on the heap"},
    {"prelink", prelink_command, prelink_help, "link a chain into a program"},
    {"path", path_command, path_help, "print where the library, headers or modules are"},
    {0},
};

static void print_help(FILE *stream)
{
    fputs("Usage: strata COMMAND [ARGUMENT]...\n"
          "Runs MPI programs under a stack of tools, with no rebuild.\n\nCommands:\n",
          stream);
    for (const command_t *command = commands; command->name != NULL; command++)
        fprintf(stream, "  %-9s %s\n", command->name, command->summary);
    fputs("\nExamples:\n"
          "  strata run -- mpirun -n 4 ./app\n"
          "  strata run --with profile,./libmpiP.so --out run1 -- mpirun -n 4 ./app\n"
          "  strata report run1 --json\n"
          "\n`strata COMMAND --help` says more; `strata --version` prints the version.\n",
          stream);
}

static const char *find_prefix(config_arena_t *arena)
{
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self) == NULL) {
        config_error_t error;
        config_fail(&error, (config_origin_t){"/proc/self/exe", 0}, "%s", strerror(errno));
        config_hint(&error, "Strata needs /proc to find its installation");
        cli_fail(&error, EXIT_FAILURE);
    }
    const char *prefix = config_folder_of(arena, config_folder_of(arena, self));
    return strcmp(prefix, "/") == 0 ? "" : prefix;
}

static int dispatch(config_arena_t *arena, int argc, char **argv)
{
    static char help_flag[] = "--help";
    if (argc < 2) {
        print_help(stderr);
        return CLI_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        puts("strata " STRATA_VERSION);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        if (argc == 2) {
            print_help(stdout);
            return EXIT_SUCCESS;
        }
        argv[1] = argv[2];
        argv[2] = help_flag;
    }

    cli_t cli = {arena, find_prefix(arena), argv[1], .argc = argc - 1, .argv = argv + 1};
    config_names_t names = {0};
    for (const command_t *command = commands; command->name != NULL; command++) {
        cli.help = command->help;
        if (strcmp(command->name, argv[1]) == 0)
            return command->run(&cli);
        config_names_add(arena, &names, command->name);
    }
    static const char *const flags[] = {"--help", "--version", NULL};
    if (argv[1][0] == '-' && config_names_nearest(config_names_of(flags), argv[1]) != NULL)
        cli_fail_unknown(&cli, "flag", argv[1], config_names_of(flags));
    cli_fail_unknown(&cli, "command", argv[1], names);
}

int main(int argc, char **argv)
{
    static config_arena_t arena;
    if (setjmp(arena.exhausted) != 0) {
        fputs("strata: error: out of memory\n", stderr);
        return CLI_EXIT_USAGE;
    }
    int status = dispatch(&arena, argc, argv);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        fprintf(stderr, "strata: error: cannot write the output: %s\n", strerror(errno));
        return CLI_EXIT_USAGE;
    }
    return status;
}
