/* The command `strata reproduce`: picks a finding, and writes its program. */
#include "tool/cli.h"
#include "tool/report/base/heap.h"
#include "tool/report/methods/flow/flow.h"
#include "tool/report/run/run.h"
#include "tool/reproduce/reproduce.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_NOTHING = 1,
    EXIT_NO_PROGRAM = 2,
};

const char reproduce_help[] =
    "Usage: strata reproduce DIR [--finding N] [--out FILE]\n"
    "\n"
    "Writes a small C program that repeats an operation which gave wrong data in a run under\n"
    "`flow`, and checks its own result. It has the operation's datatypes, counts and ranks and "
    "the\n"
    "library's settings, but none of the run's data, and needs no Strata.\n"
    "\n"
    "  --finding N  the Nth finding of `strata report DIR --all`, and not the library's first "
    "fault\n"
    "  --out FILE   write there, and not to stdout\n"
    "  -h, --help   this text\n"
    "\n"
    "Exit status: 0 with a program, 1 if the run has nothing to reproduce, 2 after any other "
    "failure.\n"
    "\n"
    "Example:\n"
    "  strata run --with flow --out run1 -- mpirun -n 4 ./app\n"
    "  strata reproduce run1 >reproducer.c\n";

typedef struct request {
    const char *directory, *out;
    size_t finding; /* from 1, or 0 */
} request_t;

static request_t parse(const cli_t *cli)
{
    static const struct option flags[] = {
        {"finding", required_argument, NULL, 'f'}, {"out", required_argument, NULL, 'o'}, {0}};
    request_t request = {0};
    for (int flag; (flag = cli_next_flag(cli, flags, false)) != CLI_DONE;) {
        if (flag == 'o') {
            request.out = optarg;
            continue;
        }
        request.finding = strtoul(optarg, NULL, 10);
        if (request.finding == 0 || optarg[strspn(optarg, "0123456789")] != '\0')
            cli_fail_usage(cli, "--finding takes a whole number from 1, not '%s'", optarg);
    }
    request.directory = cli_operand(cli);
    if (request.directory == NULL)
        cli_fail_usage(cli, "name a run directory");
    return request;
}

static int save(const char *text, const char *path)
{
    FILE *out = path != NULL ? fopen(path, "w") : stdout;
    bool failed = out == NULL || fputs(text, out) == EOF;
    if ((out != NULL && path != NULL && fclose(out) != 0) || failed) {
        fprintf(stderr, "strata: error: cannot write %s: %s\n", path != NULL ? path : "the output",
                strerror(errno));
        return EXIT_NO_PROGRAM;
    }
    return EXIT_SUCCESS;
}

static int write_program(const run_t *run, const summary_t *summary, const flow_dossier_t *dossier,
                         const char *path)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (memory == NULL)
        heap_exhausted();
    json_t *recipe = flow_recipe(dossier);
    const char *problem = program_write(memory, recipe, summary->world.mpi, run->pool);
    json_decref(recipe);
    if (fclose(memory) != 0)
        heap_exhausted();
    if (problem != NULL)
        fprintf(stderr, "strata: error: cannot reproduce that operation: %s\n", problem);
    int status = problem != NULL ? EXIT_NO_PROGRAM : save(text, path);
    free(text);
    return status;
}

static int reproduce(const run_t *run, const request_t *request)
{
    if (run->jobs.count == 0) {
        fprintf(stderr, "strata: error: %s holds no usable run%s%s\n", run->directory,
                run->error != 0 ? ": " : "", run->error != 0 ? strerror(run->error) : "");
        return EXIT_NO_PROGRAM;
    }
    for (size_t i = 0; i < run->findings.count; i++) {
        const finding_t *finding = &run->findings.items[i];
        if (finding->job == 0 || (request->finding > 0 ? i + 1 != request->finding
                                                       : finding->blame != STRATA_BLAME_LIBRARY))
            continue;
        const summary_t *summary = &run->jobs.items[finding->job - 1]->summary;
        const flow_dossier_t *dossier =
            flow_dossier_of(summary_peek(summary, &method_flow), finding);
        if (dossier != NULL)
            return write_program(run, summary, dossier, request->out);
    }
    if (request->finding > 0)
        fprintf(stderr, "strata: error: %s has no finding %zu with an operation to reproduce\n",
                run->directory, request->finding);
    else
        fprintf(
            stderr,
            "strata: error: %s has nothing to reproduce: `flow` found no fault of the library's\n",
            run->directory);
    fputs("strata: hint: operations are recorded by a run `--with flow` or `--with verify`\n",
          stderr);
    return EXIT_NOTHING;
}

int reproduce_command(const cli_t *cli)
{
    request_t request = parse(cli);
    run_t run = run_read(&(run_request_t){.directory = request.directory, .signs = LIVENESS_ANY});
    int status = reproduce(&run, &request);
    run_free(&run);
    return status;
}
