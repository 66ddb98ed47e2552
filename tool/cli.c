/* Reads a subcommand's flags and reports mistakes in them. */
#include "tool/cli.h"

#include "config/names.h"
#include "record/once.h"
#include "tool/report/base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cli_fail(const config_error_t *error, int status)
{
    char text[sizeof(*error) + 64];
    pool_t pool = {0};
    snprintf(text, sizeof(text),
             error->hint[0] != '\0' ? "strata: error: %s\nstrata: hint: %s\n"
                                    : "strata: error: %s\n",
             pool_text(&pool, error->text), pool_text(&pool, error->hint));
    pool_free(&pool);
    launch_t launch = launch_identify();
    once_fail(&launch, text);
    exit(status);
}

void cli_fail_usage(const cli_t *cli, const char *format, ...)
{
    config_error_t error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof(error.text), format, arguments);
    va_end(arguments);
    config_hint(&error, "`strata %s --help` shows the usage", cli->command);
    cli_fail(&error, CLI_EXIT_USAGE);
}

void cli_fail_unknown(const cli_t *cli, const char *kind, const char *word, config_names_t known)
{
    config_error_t error;
    config_fail(&error, (config_origin_t){0}, "unknown %s '%s'", kind, word);
    config_suggest(&error, word, known, config_format(cli->arena, "%ss", kind));
    cli_fail(&error, CLI_EXIT_USAGE);
}

static _Noreturn void fail_for_flag(const cli_t *cli, const struct option *flags, const char *word)
{
    config_names_t known = {0};
    for (; flags->name != NULL; flags++)
        config_names_add(cli->arena, &known, config_format(cli->arena, "--%s", flags->name));
    config_names_add(cli->arena, &known, "--help");
    cli_fail_unknown(cli, "flag", config_copy(cli->arena, word, strcspn(word, "=")), known);
}

int cli_next_flag(const cli_t *cli, const struct option *flags, bool ends_at_operand)
{
    /* There are no short flags, so "-with" is read as one word, and as "--with". */
    int flag = getopt_long_only(cli->argc, cli->argv, ends_at_operand ? "+:" : ":", flags, NULL);
    if (flag == CLI_DONE)
        return flag;
    const char *word = cli->argv[optind - 1];
    if (flag == '?' && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)) {
        fputs(cli->help, stdout);
        exit(EXIT_SUCCESS);
    }
    if (flag == '?')
        fail_for_flag(cli, flags, word);
    if (flag == ':')
        cli_fail_usage(cli, "%s needs a value", word);
    if (optarg != NULL && (optarg[0] == '\0' || (optarg == word && config_starts_with(word, "--"))))
        cli_fail_usage(cli, "%s needs a value", optarg == word ? cli->argv[optind - 2] : word);
    return flag;
}

const char *cli_operand(const cli_t *cli)
{
    if (cli->argc - optind > 1)
        cli_fail_usage(cli, "unexpected argument '%s'", cli->argv[optind + 1]);
    return cli->argv[optind];
}

const char *cli_mpi_family(const cli_t *cli, const char *name)
{
    config_names_t families = config_names_of(config_mpi_families);
    int place = config_names_find(families, name);
    if (place < 0)
        cli_fail_unknown(cli, "MPI", name, families);
    return families.items[place];
}
