/* The command `strata report`, and the report's other entry points. */
#include "tool/report/report.h"

#include "config/names.h"
#include "tool/cli.h"
#include "tool/report/base/heap.h"
#include "tool/report/outputs.h"
#include "tool/report/refusal.h"
#include "tool/report/writers/text_report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    FLAG_FORMAT = 256 /* and up, one for each */
};

static const char help[] =
    "Usage: strata report DIR [--profile | --all] [--baseline DIR]... [OUTPUT]... [OPTION]...\n"
    "\n"
    "Shows what a run recorded in DIR: what went wrong, where, and what to do next.\n"
    "The job may still be running. Any number of outputs can be written at once; the FILE `-` is\n"
    "stdout, in place of the text.\n"
    "\n"
    "  --profile         the whole profile: every call, call site and phase\n"
    "  --all             every finding, job, stack and rank too, not one screen\n"
    "  --baseline DIR    a run known to be good, to compare the profile with; one of this size\n"
    "                    also trains `model`, and those of others `scale`\n"
    "  --source DIR      look here first for source files\n"
    "  --symbols FOLDER  also look here for binaries that have moved, and for debug files\n"
    "  --set NAME=VALUE  an option of an analysis\n"
    "  --fail-on LEVEL   exit 1 on an `error` (the default), or on a `warning` too\n"
    "  -h, --help        this text\n"
    "\n"
    "Outputs:\n"
    "  --json            the report as one JSON document, on stdout\n"
    "  --html FILE       a web page that needs no network: findings, stacks, graphs and maps\n"
    "  --dot FILE        the run's graphs, in Graphviz's language\n"
    "  --sarif FILE      the findings, for code review and CI\n"
    "  --csv FILE        the profile, for a spreadsheet\n"
    "  --folded FILE     stacks, for a flame graph\n"
    "\n"
    "Exit status: 0 with no error finding, 1 with one, 2 if there is no report.\n"
    "\n"
    "Examples:\n"
    "  strata run --out run1 -- mpirun -n 4 ./app\n"
    "  strata report run1\n"
    "  strata report run2 --baseline run1 --csv growth.csv\n"
    "  strata report run1 --json | jq '.profile[] | select(.call == \"MPI_Send\") | .where'\n";

typedef struct options {
    const char *directory;
    config_names_t symbols, sources, baselines, settings;
    outputs_t outputs;
    fail_on_t fail_on;
    bool all, profile;
} options_t;

static void check_setting(const cli_t *cli, const char *text)
{
    size_t length = strcspn(text, "=");
    char *names = heap_format("%s", "");
    for (const method_t *const *method = methods_all(); *method != NULL; method++) {
        for (const method_setting_t *known = (*method)->settings; known && known->name; known++) {
            heap_append(&names, "%s%s", names[0] != '\0' ? ", " : "; there are ", known->name);
            if (strlen(known->name) != length || strncmp(known->name, text, length) != 0)
                continue;
            free(names);
            if (text[length] != '=' || !known->accepts(text + length + 1))
                cli_fail_usage(cli, "--set: %s takes %s", known->name, known->expects);
            return;
        }
    }
    cli_fail_usage(cli, "--set: no analysis has the option '%.*s'%s", (int)length, text, names);
}

fail_on_t report_fail_on(const cli_t *cli, const char *level)
{
    static const char *const levels[] = {"error", "warning", NULL};
    int index = config_names_find(config_names_of(levels), level);
    if (index < 0)
        cli_fail_usage(cli, "--fail-on takes error or warning, not '%s'", level);
    return index == 0 ? FAIL_ON_ERROR : FAIL_ON_WARNING;
}

static void add_folder(const cli_t *cli, config_names_t *folders, const char *flag)
{
    struct stat status;
    if (stat(optarg, &status) != 0 || !S_ISDIR(status.st_mode))
        cli_fail_usage(cli, "%s: '%s' is not a folder", flag, optarg);
    config_names_add(cli->arena, folders, optarg);
}

static void add_output(const cli_t *cli, outputs_t *outputs, const char *format)
{
    const char *path = optarg != NULL ? optarg : OUTPUTS_STDOUT;
    const char *rival = outputs_add(outputs, format, path);
    if (rival != NULL && strcmp(rival, format) == 0)
        cli_fail_usage(cli, "--%s is given twice", format);
    if (rival != NULL)
        cli_fail_usage(cli, "--%s and --%s both write to %s", rival, format,
                       strcmp(path, OUTPUTS_STDOUT) == 0 ? "stdout" : path);
}

static void take_flag(const cli_t *cli, options_t *options, int flag)
{
    options->all |= flag == 'a';
    options->profile |= flag == 'p';
    if (flag == 'y')
        add_folder(cli, &options->symbols, "--symbols");
    if (flag == 's')
        add_folder(cli, &options->sources, "--source");
    if (flag == 'b')
        config_names_add(cli->arena, &options->baselines, optarg);
    if (flag == 'f')
        options->fail_on = report_fail_on(cli, optarg);
    if (flag == 'o') {
        check_setting(cli, optarg);
        config_names_add(cli->arena, &options->settings, optarg);
    }
    if (flag >= FLAG_FORMAT)
        add_output(cli, &options->outputs, outputs_format((size_t)(flag - FLAG_FORMAT)));
}

/* Exits after --help and after a mistake. */
static options_t parse(const cli_t *cli)
{
    static const struct option fixed[] = {{"all", no_argument, NULL, 'a'},
                                          {"profile", no_argument, NULL, 'p'},
                                          {"symbols", required_argument, NULL, 'y'},
                                          {"source", required_argument, NULL, 's'},
                                          {"baseline", required_argument, NULL, 'b'},
                                          {"fail-on", required_argument, NULL, 'f'},
                                          {"set", required_argument, NULL, 'o'}};
    struct option flags[sizeof(fixed) / sizeof(*fixed) + OUTPUTS_MOST] = {0};
    memcpy(flags, fixed, sizeof(fixed));
    const char *format;
    for (size_t i = 0; (format = outputs_format(i)) != NULL; i++)
        flags[sizeof(fixed) / sizeof(*fixed) + i] =
            (struct option){format, strcmp(format, "json") == 0 ? no_argument : required_argument,
                            NULL, FLAG_FORMAT + (int)i};

    options_t options = {.fail_on = FAIL_ON_ERROR};
    optind = 0;
    for (int flag; (flag = cli_next_flag(cli, flags, false)) != CLI_DONE;)
        take_flag(cli, &options, flag);
    options.directory = cli_operand(cli);
    if (options.directory == NULL)
        cli_fail_usage(cli, "name a run directory");
    return options;
}

static int status_of(const run_t *run, fail_on_t fail_on)
{
    bool found = fail_on == FAIL_ON_WARNING
                     ? run->findings.count > 0
                     : fail_on == FAIL_ON_ERROR && findings_have_error(&run->findings);
    return found ? REPORT_FOUND : REPORT_CLEAN;
}

static int write_report(const run_t *run, const options_t *options, bool text)
{
    bool refused = refusal_explain(run);
    for (size_t i = 0; !refused && i < run->baseline_count; i++)
        refused = refusal_explain(&run->baselines[i]);
    view_t view = {.run = run,
                   .detail = options->all ? DETAIL_ALL : DETAIL_SCREEN,
                   .profile = options->profile,
                   .source_folders = options->sources.items,
                   .source_folder_count = options->sources.count};
    if (refused || !outputs_write(&options->outputs, &view, text))
        return REPORT_NONE;
    return status_of(run, options->fail_on);
}

int report_command(int argc, char **argv)
{
    static config_arena_t arena;
    if (setjmp(arena.exhausted) != 0)
        heap_exhausted();
    options_t options = parse(
        &(cli_t){.arena = &arena, .command = argv[0], .help = help, .argc = argc, .argv = argv});
    run_t run = run_read(&(run_request_t){.directory = options.directory,
                                          .signs = LIVENESS_ANY,
                                          .with_maps = outputs_have(&options.outputs, "html"),
                                          .symbol_folders = options.symbols.items,
                                          .symbol_folder_count = options.symbols.count,
                                          .baselines = options.baselines.items,
                                          .baseline_count = options.baselines.count,
                                          .settings = options.settings.items,
                                          .setting_count = options.settings.count});
    int status = write_report(&run, &options, true);
    run_free(&run);
    config_arena_clear(&arena);
    return status;
}

/* The records cannot show a failure of the launcher, or of a script around it. */
static void tell_unexplained_failure(const run_t *run, int wait_status)
{
    if (WIFSIGNALED(wait_status))
        fprintf(stderr, "strata: the command was ended by %s\n",
                ending_signal_name(WTERMSIG(wait_status), run->pool));
    else if (wait_status != 0)
        fprintf(stderr, "strata: the command exited with status %d\n", WEXITSTATUS(wait_status));
}

static bool lacks_ranks(const run_t *run)
{
    for (size_t i = 0; i < run->jobs.count; i++)
        if (run->jobs.items[i]->missing.count > 0)
            return true;
    return false;
}

int report_after_run(const char *directory, int wait_status, bool hang_told, fail_on_t fail_on)
{
    /* A launcher that fails may return while its ranks are dying. A command that succeeds may have
     * left a job running in the background. */
    liveness_signs_t signs = wait_status != 0 ? LIVENESS_NONE : LIVENESS_LOCAL;
    run_t run = run_read(&(run_request_t){.directory = directory, .signs = signs});
    if (run.jobs.count > 0 && hang_told && run.outcome == OUTCOME_HUNG) {
        fprintf(stderr, "strata: the hung job has ended; its report is in %s\n", run.directory);
    } else if (run.jobs.count > 0) {
        fputc('\n', stderr);
        if (run.outcome == OUTCOME_FINISHED)
            tell_unexplained_failure(&run, wait_status);
        report_text_write(&(view_t){.run = &run, .detail = DETAIL_BRIEF}, stderr);
    } else if (run.file_count > 0) {
        fprintf(stderr, "strata: no report: %s holds no usable record: %s\n", run.directory,
                run_describe_damage(&run));
    } else if (wait_status == 0) {
        fprintf(stderr, "strata: no report: no MPI process left a record in %s\n", run.directory);
    }
    if (run.jobs.count > 0)
        run_save_lines(&run);
    int status = run.jobs.count > 0 ? status_of(&run, fail_on) : REPORT_NONE;
    if (status == REPORT_FOUND && wait_status == 0)
        fputs("strata: the command succeeded, but --fail-on makes its findings a failure\n",
              stderr);
    if (status == REPORT_CLEAN && fail_on != FAIL_NEVER && wait_status == 0 && lacks_ranks(&run)) {
        fputs("strata: the command succeeded, but --fail-on passes no job with unchecked ranks\n",
              stderr);
        status = REPORT_NONE;
    }
    run_free(&run);
    return status;
}

bool report_export(const char *directory, bool json, const char *dot)
{
    run_t run = run_read(&(run_request_t){.directory = directory, .signs = LIVENESS_ANY});
    options_t options = {0};
    if (json)
        outputs_add(&options.outputs, "json", OUTPUTS_STDOUT);
    if (dot != NULL)
        outputs_add(&options.outputs, "dot", dot);
    bool written = write_report(&run, &options, false) != REPORT_NONE;
    run_free(&run);
    return written;
}

bool report_run_is_live(const char *directory)
{
    run_t run = run_read(&(run_request_t){
        .directory = directory, .signs = LIVENESS_ANY, .without_symbols = true, .quiet = true});
    bool live = run_is_live(&run);
    run_free(&run);
    return live;
}
