/* `strata run`: starts a job under a chain, either around its launcher or as one of its ranks. */
#include "record/mark.h"
#include "record/once.h"
#include "record/pulse.h"
#include "tool/choice.h"
#include "tool/launch/command_line.h"
#include "tool/launch/environment.h"
#include "tool/launch/forward.h"
#include "tool/launch/job.h"
#include "tool/launch/monitor.h"
#include "tool/launch/output.h"
#include "tool/report/report.h"
#include "tool/report/writers/shell.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    FLAG_OUT = 'o',
    FLAG_FAIL_ON = 'f',
    STRAGGLER_SECONDS = 10,
    STEP_US = 50000
};

const char run_help[] =
    "Usage: strata run [--with LIST | --config FILE] [--set MODULE.OPTION=VALUE]...\n"
    "                  [--out DIR] [--fail-on error|warning] -- COMMAND...\n"
    "Runs an MPI job under a chain of tools, prints a report on stderr, and exits as the job did.\n"
    "\n"
    "  --with LIST       modules, presets and paths of PMPI tools, separated by commas\n"
    "  --config FILE     a configuration file, which gives the chain in order\n"
    "  --set M.O=VALUE   override an option of every instance of a module\n"
    "  --out DIR         where to record the run (default: a new strata-PROGRAM-TIME)\n"
    "  --fail-on LEVEL   if the job succeeds: exit 1 on such a finding, and 2 with no report\n"
    "\n"
    "With neither --with nor --config: $PNMPI_CONF, else .pnmpi.conf here or in your home\n"
    "directory, else the preset `default`. `strata modules` lists modules and options.\n"
    "\n"
    "Examples:\n"
    "  strata run -- mpirun -n 4 ./app\n"
    "  strata run --with profile,./libmpiP.so --out run1 -- srun ./app input.dat\n"
    "  mpirun -n 4 strata run --config tools.conf -- ./app\n";

static _Noreturn void fail_to_run(const char *program, int number)
{
    config_error_t error;
    config_fail(&error, (config_origin_t){0}, "cannot run '%s': %s", program, strerror(number));
    if (number == ENOENT && strchr(program, '/') == NULL && access(program, X_OK) == 0)
        config_hint(&error, "did you mean './%s'?", program);
    cli_fail(&error, number == ENOENT ? 127 : 126);
}

static void await_stragglers(const char *directory)
{
    time_t deadline = time(NULL) + STRAGGLER_SECONDS;
    for (useconds_t pause = STEP_US; report_run_is_live(directory) && time(NULL) < deadline;
         pause += pause / 4)
        usleep(pause);
}

/* In a child, so that nothing which befalls the report changes the job's exit status. */
static int print_report(const char *directory, int wait_status, bool hang_told, fail_on_t fail_on)
{
    pid_t child = fork();
    int status = 0;
    if (child > 0)
        return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status)
                                                                        : REPORT_NONE;
    if (child == 0) {
        sigset_t interrupt;
        sigemptyset(&interrupt);
        sigaddset(&interrupt, SIGINT);
        sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
    }
    status = report_after_run(directory, wait_status, hang_told, fail_on);
    if (child == 0)
        exit(status);
    return status;
}

/* The ranks may have recorded where this node cannot see. */
static void explain_no_records(const output_t *output, config_names_t command, int wait_status)
{
    pool_t pool = {0};
    const char *path = shell_path(output->path, &pool);
    /* A plain mpirun that fails has most often refused its command line, and has said so. */
    bool may_be_elsewhere = (wait_status == 0 && command_line_launcher(command) >= 0) ||
                            command_line_spreads(command) || getenv("SLURM_JOB_ID") != NULL ||
                            getenv("PBS_JOBID") != NULL || getenv("LSB_JOBID") != NULL;
    if (command_line_submits(command) && wait_status == 0)
        fprintf(stderr, "strata: no report yet: once the job has begun, see `strata report %s`\n",
                path);
    else if (wait_status == 0)
        fputs("strata: no report: no process was seen to use MPI\n", stderr);
    else
        fputs("strata: no report: the command failed before any process was seen to use MPI\n",
              stderr);
    if (may_be_elsewhere && !command_line_submits(command))
        fprintf(stderr,
                "strata: hint: if the ranks ran on nodes with disks of their own, merge with one "
                "process on each: `mpirun -n NODES strata merge %s`\n",
                path);
    pool_free(&pool);
}

/* Returns the status of the report. */
static int conclude(const output_t *output, const launch_t *launch, config_names_t command,
                    int wait_status, bool hang_told, fail_on_t fail_on)
{
    if (!output_has_records(output)) {
        explain_no_records(output, command, wait_status);
        return REPORT_NONE;
    }
    /* After a failure the other ranks may never end, until the launcher learns of it from us. */
    if (launch->launched && wait_status == 0)
        await_stragglers(output->path);
    return print_report(output->path, wait_status, hang_told, fail_on);
}

/* A launcher that a rank starts, as in `srun -n 1 strata run -- mpirun ...`, makes a job of its
 * own. */
static launch_t identify(config_names_t command)
{
    if (command_line_launcher(command) >= 0)
        return (launch_t){.rank = -1, .size = -1, .local_rank = -1};
    return launch_identify();
}

/* Ranks have their job's identity in common. A command may make any number of launches. */
static void name_run(const cli_t *cli, const launch_t *launch)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t traits[] = {(uint64_t)getpid(), (uint64_t)now.tv_sec, (uint64_t)now.tv_nsec};
    uint64_t run = launch->launched && launch->size != 1
                       ? launch->job
                       : launch_hash(launch_node(), traits, sizeof(traits));
    environment_set(cli, MARK_VARIABLE, config_format(cli->arena, "%" PRIx64, run));
}

static _Noreturn void run(const cli_t *cli, const choice_t *choice, const char *out,
                          fail_on_t fail_on, config_names_t command)
{
    config_names_t given = command;
    launch_t launch = identify(command);
    bool is_launcher = command_line_launcher(command) == 0;
    config_plan_t plan = choice_plan(cli, choice);
    name_run(cli, &launch);
    config_names_t variables = environment_export(cli, &plan);
    config_plan_free(&plan);

    output_t output;
    output_open(cli, &launch, out, command_line_program(cli->arena, command), &output);
    environment_set(cli, "STRATA_OUT", output.usable ? output.path : "none");
    if (launch.size <= 1)
        command = forward_variables(cli, variables, command);
    config_names_add(cli->arena, &command, NULL);
    char *const *argv = (char *const *)command.items;

    if (launch.rank > 0) {
        execvp(argv[0], argv);
        fail_to_run(argv[0], errno);
    }
    monitor_t monitor = output.usable ? monitor_start(output.path) : (monitor_t){0};
    /* A launcher needs the chance to end its ranks; a rank must end with the process that the
     * launcher knows. */
    job_end_t end = job_run(argv, launch.launched ? SIGKILL : SIGTERM,
                            is_launcher ? monitor_launcher(&monitor) : NULL);
    monitored_t monitored = monitor_stop(&monitor);
    if (monitored.ended && (is_launcher || end.wait_status == 0 || WIFSIGNALED(end.wait_status)))
        end.wait_status = W_EXITCODE(PULSE_EXIT_STATUS, 0);
    if (!launch.launched)
        mark_end(output.path);
    output_close(&output, &launch);
    if (end.error != 0)
        fail_to_run(argv[0], end.error);
    int verdict = output.usable
                      ? conclude(&output, &launch, given, end.wait_status, monitored.told, fail_on)
                      : REPORT_NONE;
    if (fail_on != FAIL_NEVER && end.wait_status == 0)
        exit(verdict);
    job_exit_as(end.wait_status);
}

int run_command(const cli_t *cli)
{
    static const struct option flags[] = {
        {"with", required_argument, NULL, CHOICE_WITH},
        {"config", required_argument, NULL, CHOICE_CONFIG},
        {"set", required_argument, NULL, CHOICE_SET},
        {"out", required_argument, NULL, FLAG_OUT},
        {"fail-on", required_argument, NULL, FLAG_FAIL_ON},
        {0},
    };
    choice_t choice = {.for_job = true};
    const char *out = NULL;
    fail_on_t fail_on = FAIL_NEVER;
    for (int flag; (flag = cli_next_flag(cli, flags, true)) != CLI_DONE;) {
        if (flag == FLAG_OUT)
            out = optarg;
        else if (flag == FLAG_FAIL_ON)
            fail_on = report_fail_on(cli, optarg);
        else
            choice_add(cli, &choice, flag, optarg);
    }
    if (optind == cli->argc)
        cli_fail_usage(cli, "there is no command to run, as in `strata run -- mpirun -n 4 ./app`");

    config_names_t command = {0};
    for (int i = optind; i < cli->argc; i++)
        config_names_add(cli->arena, &command, cli->argv[i]);
    run(cli, &choice, out, fail_on, command);
}
