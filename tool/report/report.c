/* The command `strata report`, and the report's other entry points. */
#include "tool/report/report.h"

#include "tool/cli.h"
#include "tool/report/base/heap.h"
#include "tool/report/writers/dot_report.h"
#include "tool/report/writers/json_report.h"
#include "tool/report/writers/text_report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    EXIT_CLEAN = 0,
    EXIT_ERROR_FOUND = 1,
    EXIT_NO_REPORT = 2,
};

static const char help[] =
    "Usage: strata report DIR [--json | --all | --dot FILE] [--baseline DIR]...\n"
    "                     [--set NAME=VALUE]... [--symbols FOLDER]...\n"
    "\n"
    "Shows what a run recorded in DIR: its findings, how it ended, and its profile.\n"
    "The job may still be running.\n"
    "\n"
    "  --all             every finding, job, rank, call site and phase, not one screen\n"
    "  --json            everything, as one JSON document\n"
    "  --dot FILE        also draw the run's graphs, in Graphviz's language\n"
    "  --baseline DIR    a run known to be good: of this size for `model`, of others for `scale`\n"
    "  --set NAME=VALUE  an option of an analysis\n"
    "  --symbols FOLDER  also look here for binaries that have moved, and for debug files\n"
    "  -h, --help        this text\n"
    "\n"
    "Exit status: 0 with no error finding, 1 with one, 2 if there is no report.\n"
    "\n"
    "Examples:\n"
    "  strata run --out run1 -- mpirun -n 4 ./app\n"
    "  strata report run1\n"
    "  strata report run1 --all | less\n"
    "  strata report run1 --json | jq '.profile[] | select(.call == \"MPI_Send\") | .where'\n";

typedef struct options {
    const char *directory;
    config_names_t folders;
    config_names_t baselines;
    config_names_t settings;
    const char *dot;
    bool json;
    bool all;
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

/* Exits after --help and after a mistake. */
static options_t parse(const cli_t *cli)
{
    static const struct option flags[] = {{"json", no_argument, NULL, 'j'},
                                          {"all", no_argument, NULL, 'a'},
                                          {"symbols", required_argument, NULL, 's'},
                                          {"baseline", required_argument, NULL, 'b'},
                                          {"set", required_argument, NULL, 'o'},
                                          {"dot", required_argument, NULL, 'd'},
                                          {0}};
    options_t options = {0};
    optind = 0;
    for (int flag; (flag = cli_next_flag(cli, flags, false)) != CLI_DONE;) {
        options.json |= flag == 'j';
        options.all |= flag == 'a';
        struct stat status;
        if (flag == 's' && (stat(optarg, &status) != 0 || !S_ISDIR(status.st_mode)))
            cli_fail_usage(cli, "--symbols: '%s' is not a folder", optarg);
        if (flag == 's')
            config_names_add(cli->arena, &options.folders, optarg);
        if (flag == 'b')
            config_names_add(cli->arena, &options.baselines, optarg);
        if (flag == 'o') {
            check_setting(cli, optarg);
            config_names_add(cli->arena, &options.settings, optarg);
        }
        if (flag == 'd')
            options.dot = optarg;
    }
    options.directory = cli_operand(cli);
    if (options.directory == NULL)
        cli_fail_usage(cli, "name a run directory");
    return options;
}

static void explain_no_report(const run_t *run)
{
    if (run->error != 0)
        fprintf(stderr, "strata: error: cannot read the run directory %s: %s\n", run->directory,
                strerror(run->error));
    else if (run->file_count == 0)
        fprintf(stderr,
                "strata: error: %s holds no run: expected files named " RECORD_NODE_PREFIX
                "*" RECORD_SUFFIX "\n",
                run->directory);
    else
        fprintf(stderr, "strata: error: %s holds no usable record%s%s\n", run->directory,
                run->damaged_count > 0 ? ": " : "", run_describe_damage(run));
    if (run->file_count == 0)
        fputs("strata: hint: name the directory that 'strata run' made: its --out, or "
              "strata-PROGRAM-TIME\n",
              stderr);
}

static bool write_pictures(const run_t *run, const char *path)
{
    FILE *out = fopen(path, "w");
    size_t pictures = out != NULL ? report_dot_write(run, out) : 0;
    bool failed = out == NULL || ferror(out);
    if ((out != NULL && fclose(out) != 0) || failed) {
        fprintf(stderr, "strata: error: cannot write %s: %s\n", path, strerror(errno));
        return false;
    }
    if (pictures == 0)
        fprintf(stderr, "strata: warning: this run has nothing to draw, so %s is an empty graph\n",
                path);
    return true;
}

static int write_report(const run_t *run, const options_t *options)
{
    if (run->jobs.count == 0) {
        explain_no_report(run);
        return EXIT_NO_REPORT;
    }
    for (size_t i = 0; i < run->baseline_count; i++) {
        if (run->baselines[i].jobs.count == 0) {
            explain_no_report(&run->baselines[i]);
            return EXIT_NO_REPORT;
        }
    }
    if (options->dot != NULL && !write_pictures(run, options->dot))
        return EXIT_NO_REPORT;
    bool written = true;
    if (options->json)
        written = report_json_write(run, stdout);
    else
        report_text_write(run, options->all ? DETAIL_ALL : DETAIL_SCREEN, stdout);
    if (fflush(stdout) != 0 || ferror(stdout) || !written) {
        fprintf(stderr, "strata: error: cannot write the report: %s\n", strerror(errno));
        return EXIT_NO_REPORT;
    }
    return findings_have_error(&run->findings) ? EXIT_ERROR_FOUND : EXIT_CLEAN;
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
                                          .symbol_folders = options.folders.items,
                                          .symbol_folder_count = options.folders.count,
                                          .baselines = options.baselines.items,
                                          .baseline_count = options.baselines.count,
                                          .settings = options.settings.items,
                                          .setting_count = options.settings.count});
    int status = write_report(&run, &options);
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

void report_after_run(const char *directory, int wait_status, bool hang_told)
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
        report_text_write(&run, DETAIL_BRIEF, stderr);
    } else if (run.file_count > 0) {
        fprintf(stderr, "strata: no report: %s holds no usable record: %s\n", run.directory,
                run_describe_damage(&run));
    } else if (wait_status == 0) {
        fprintf(stderr, "strata: no report: no MPI process left a record in %s\n", run.directory);
    }
    run_free(&run);
}

bool report_export(const char *directory, bool json, const char *dot)
{
    run_t run = run_read(&(run_request_t){.directory = directory, .signs = LIVENESS_ANY});
    bool written =
        json ? write_report(&run, &(options_t){.json = true, .dot = dot}) != EXIT_NO_REPORT
             : write_pictures(&run, dot);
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
