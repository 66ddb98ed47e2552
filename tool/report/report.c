/* The command `strata report`, and the report's other entry points. */
#include "tool/report/report.h"

#include "tool/report/base/heap.h"
#include "tool/report/writers/json_report.h"
#include "tool/report/writers/text_report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
    EXIT_CLEAN = 0,
    EXIT_ERROR_FOUND = 1,
    EXIT_NO_REPORT = 2,
};

static const char help[] =
    "Usage: strata report DIR [--json | --all] [--symbols FOLDER]...\n"
    "\n"
    "Shows what a run recorded in DIR: its findings, how it ended, and its profile.\n"
    "The job may still be running.\n"
    "\n"
    "  --all             every finding, job, rank, call site and phase, not one screen\n"
    "  --json            everything, as one JSON document\n"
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
    const char **folders;
    size_t folder_count;
    bool json;
    bool all;
    bool help;
} options_t;

static bool refuse(const char *problem, const char *word)
{
    fprintf(stderr, "strata: error: report: %s%s\nstrata: hint: see 'strata report --help'\n",
            problem, word);
    return false;
}

static bool parse(int argc, char **argv, options_t *options)
{
    bool only_operands = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (only_operands || word[0] != '-') {
            if (options->directory != NULL)
                return refuse("it takes one run directory, and got another: ", word);
            options->directory = word;
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (strcmp(word, "--json") == 0) {
            options->json = true;
        } else if (strcmp(word, "--all") == 0) {
            options->all = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            options->help = true;
        } else if (strncmp(word, "--symbols=", 10) == 0) {
            HEAP_PUSH(options->folders, options->folder_count) = word + 10;
        } else if (strcmp(word, "--symbols") != 0) {
            return refuse("unknown option ", word);
        } else if (++i < argc) {
            HEAP_PUSH(options->folders, options->folder_count) = argv[i];
        } else {
            return refuse("a folder must follow ", word);
        }
    }
    return options->help || options->directory != NULL || refuse("name a run directory", "");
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

static int write_report(const run_t *run, const options_t *options)
{
    if (run->jobs.count == 0) {
        explain_no_report(run);
        return EXIT_NO_REPORT;
    }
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
    options_t options = {0};
    int status = parse(argc, argv, &options) ? EXIT_CLEAN : EXIT_NO_REPORT;
    if (status == EXIT_CLEAN && options.help) {
        fputs(help, stdout);
    } else if (status == EXIT_CLEAN) {
        run_t run = run_read(&(run_request_t){options.directory, LIVENESS_ANY, options.folders,
                                              options.folder_count});
        status = write_report(&run, &options);
        run_free(&run);
    }
    free(options.folders);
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

void report_after_run(const char *directory, int wait_status)
{
    /* A launcher that fails may return while its ranks are dying. A command that succeeds may have
     * left a job running in the background. */
    liveness_signs_t signs = wait_status != 0 ? LIVENESS_NONE : LIVENESS_LOCAL;
    run_t run = run_read(&(run_request_t){.directory = directory, .signs = signs});
    if (run.jobs.count > 0) {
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

bool report_run_is_live(const char *directory)
{
    run_t run = run_read(&(run_request_t){.directory = directory, .signs = LIVENESS_ANY});
    bool live = false;
    for (size_t i = 0; i < run.jobs.count; i++)
        live |= run.jobs.items[i]->summary.ending.fates[FATE_RUNNING].processes > 0;
    run_free(&run);
    return live;
}
