/* `strata stacks`: has a live job's watchdogs sample every thread, and shows what they saw. */
#include "tool/cli.h"
#include "tool/launch/roll_call.h"
#include "tool/report/methods/hang/hang.h"
#include "tool/report/methods/stacks/stacks.h"
#include "tool/report/report.h"
#include "tool/report/run/run.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_NO_STACKS = 2
};

const char stacks_help[] =
    "Usage: strata stacks DIR [--all | --json] [--dot FILE]\n"
    "Asks the job that records in DIR for the stack of every thread, now, and shows them merged,\n"
    "with what each rank waits for. The job goes on. It must run with the module `hang`.\n"
    "\n"
    "  --all       the whole tree, not one screen\n"
    "  --json      the JSON report, whose `stacks` and `waits` are the new ones\n"
    "  --dot FILE  also draw them, in Graphviz's language\n"
    "\n"
    "Exit status: 0, or 2 if no rank answers.\n"
    "\n"
    "Examples:\n"
    "  strata run --out run1 -- mpirun -n 4 ./app &\n"
    "  strata stacks run1\n";

static _Noreturn void refuse(const char *directory, const char *cause, const char *hint)
{
    config_error_t error;
    config_fail(&error, (config_origin_t){0}, "%s: %s", directory, cause);
    config_hint(&error, "%s", hint);
    cli_fail(&error, EXIT_NO_STACKS);
}

static void show(const char *directory, detail_t detail, const ranks_t *silent)
{
    run_t run = run_read(&(run_request_t){.directory = directory, .signs = LIVENESS_ANY});
    page_t page = page_open(stdout, detail, run.pool);
    for (size_t i = 0; i < run.jobs.count; i++) {
        const summary_t *summary = &run.jobs.items[i]->summary;
        if (summary->ending.fates[FATE_RUNNING].processes == 0)
            continue;
        if (run.jobs.count > 1)
            printf("Job %zu\n", i + 1);
        stacks_print(summary, &page);
        hang_write_waits(summary_peek(summary, &method_hang), &page);
    }
    for (size_t i = 0; i < run.jobs.count; i++)
        if (run.jobs.items[i]->outcome != OUTCOME_FINISHED && run.jobs.items[i]->missing.count > 0)
            printf("\nNo record of %s here, as on node-local disks: run `strata stacks` on their "
                   "nodes.\n",
                   ranks_phrase(&run.jobs.items[i]->missing, run.pool));
    if (silent->count > 0 && run.jobs.count == 1)
        printf("\nNo answer from %s: stopped, frozen or gone.\n", ranks_phrase(silent, run.pool));
    for (size_t i = 0; i < run.note_count; i++)
        page_paragraph(&page, 0, pool_format(run.pool, "note: %s", run.notes[i]));
    if (page.shortened)
        puts("\n--all shows everything.");
    run_free(&run);
}

int stacks_command(const cli_t *cli)
{
    static const struct option flags[] = {{"all", no_argument, NULL, 'a'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"dot", required_argument, NULL, 'd'},
                                          {0}};
    bool all = false, json = false;
    const char *dot = NULL;
    for (int flag; (flag = cli_next_flag(cli, flags, false)) != CLI_DONE;) {
        all |= flag == 'a';
        json |= flag == 'j';
        dot = flag == 'd' ? optarg : dot;
    }
    const char *directory = cli_operand(cli);
    if (directory == NULL)
        cli_fail_usage(cli, "name the run directory of a running job");
    if (!report_run_is_live(directory))
        refuse(directory, "no running job records there",
               "`strata report` shows what a job that has ended left");
    if (access(directory, W_OK) != 0)
        refuse(directory, "you may not write there", "only the job's owner can ask it for stacks");

    roll_call_t answers = roll_call(directory);
    if (answers.answered == 0)
        refuse(directory, "no rank answers",
               "the job must run with the module `hang`, as the preset `default` does");
    if (!json)
        show(directory, all ? DETAIL_ALL : DETAIL_SCREEN, &answers.awaited);
    ranks_free(&answers.awaited);
    return !(json || dot != NULL) || report_export(directory, json, dot) ? EXIT_SUCCESS
                                                                         : EXIT_NO_STACKS;
}
