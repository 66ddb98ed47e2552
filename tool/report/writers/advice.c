/* Chooses the next steps by the finding, by the modules that ran, and by whether the job lives. */
#include "tool/report/writers/advice.h"

#include "tool/report/methods/flow/flow.h"
#include "tool/report/methods/hang/hang.h"
#include "tool/report/writers/kinds.h"
#include "tool/report/writers/shell.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct adviser {
    const view_t *view;
    const finding_t *finding;
    const job_t *job;
    const summary_t *summary; /* of that job */
    pool_t *pool;
    const char *directory; /* for a shell */
    advice_t advice;
} adviser_t;

static void add(adviser_t *adviser, const char *text, const char *command)
{
    if (adviser->advice.count < ADVICE_STEPS)
        adviser->advice.steps[adviser->advice.count++] = (next_step_t){text, command};
}

static void add_remedy(adviser_t *adviser)
{
    add(adviser, kind_remedy(adviser->finding), NULL);
}

/* False, with nothing added, if the module has run already. */
static bool add_rerun(adviser_t *adviser, const char *module, const char *preset, const char *aim)
{
    if (world_has_module(&adviser->summary->world, module))
        return false;
    add(adviser,
        pool_format(adviser->pool, "run again with `strata run --with %s`, %s", preset, aim), NULL);
    return true;
}

static bool was_ended(const adviser_t *adviser)
{
    const hang_state_t *hang = summary_peek(adviser->summary, &method_hang);
    return adviser->view->ending || hang->ended;
}

static bool is_within_reach(const adviser_t *adviser)
{
    return !was_ended(adviser) && ranks_contain(&adviser->summary->ending.fates[FATE_RUNNING].ranks,
                                                ranks_first(&adviser->finding->ranks));
}

static bool add_debugger(adviser_t *adviser)
{
    const fact_t *host = finding_fact(adviser->finding, "host");
    const fact_t *pid = finding_fact(adviser->finding, "pid");
    if (!is_within_reach(adviser) || host == NULL || host->text == NULL || pid == NULL ||
        pid->number <= 0)
        return false;
    pool_t *pool = adviser->pool;
    char here[HOST_NAME_MAX + 1] = "";
    gethostname(here, HOST_NAME_MAX);
    const char *command = pool_format(pool, "gdb -p %jd", (intmax_t)pid->number);
    if (strcmp(here, host->text) != 0)
        command = pool_format(pool, "ssh -t %s%s %s", host->text[0] == '-' ? "-- " : "",
                              shell_word(host->text, pool), command);
    add(adviser,
        pool_format(pool, "attach a debugger to rank %u, which is still there on %s",
                    ranks_first(&adviser->finding->ranks), host->text),
        command);
    return true;
}

static bool has_record(const adviser_t *adviser)
{
    return ranks_contain(&adviser->summary->world.present, ranks_first(&adviser->finding->ranks));
}

static void advise_on_hang(adviser_t *adviser)
{
    const finding_t *finding = adviser->finding;
    bool live = add_debugger(adviser);
    if (!has_record(adviser))
        add(adviser, "see whether that rank was started, under Strata, and whether its node is up",
            NULL);
    else if (live)
        add(adviser, "see whether it moves",
            pool_format(adviser->pool, "strata stacks %s", adviser->directory));
    else if (finding->blame == STRATA_BLAME_APPLICATION)
        add_remedy(adviser);
    else if (!add_rerun(adviser, "check", "verify", "which compares the ranks' arguments"))
        add(adviser, "look at that rank's node and network, or try another MPI library", NULL);
    if (was_ended(adviser) && has_record(adviser))
        add(adviser, "to attach a debugger, run again without hang.action=abort", NULL);
}

static void advise_on_deadlock(adviser_t *adviser)
{
    add_remedy(adviser);
    add_debugger(adviser);
}

static void advise_on_stall(adviser_t *adviser)
{
    add_remedy(adviser);
    add_rerun(adviser, "model", "perf", "to learn where the time went");
}

static void advise_on_crash(adviser_t *adviser)
{
    const finding_t *finding = adviser->finding, *first = adviser->view->run->findings.items;
    if (finding->severity != STRATA_ERROR) {
        add(adviser,
            "see whether its node ran out of memory, in `dmesg` there or in the batch "
            "system's log",
            NULL);
        return;
    }
    if (first != finding && first->severity == STRATA_ERROR && first->job == finding->job) {
        add(adviser, "mend the first error, which may have led to this one", NULL);
        return;
    }
    bool by_mpi = finding->blame != STRATA_BLAME_APPLICATION &&
                  (finding->signal == NULL || finding->call != NULL);
    bool told =
        by_mpi && add_rerun(adviser, "check", "verify", "which checks arguments and buffers");
    if (finding->signal != NULL)
        add(adviser,
            "to see the variables, run again after `ulimit -c unlimited`, and open the core file "
            "in gdb; -fsanitize=address finds a bad access where it begins",
            NULL);
    else if (!told)
        add_remedy(adviser);
}

static void advise_on_anomaly(adviser_t *adviser)
{
    add_remedy(adviser);
    if (adviser->view->run->baseline_count == 0)
        add(adviser, "if you have a good run, name it with --baseline to see what differs", NULL);
}

static void advise_on_data(adviser_t *adviser)
{
    const finding_t *finding = adviser->finding;
    if (finding->blame != STRATA_BLAME_LIBRARY) {
        add_remedy(adviser);
        return;
    }
    if (flow_dossier_of(summary_peek(adviser->summary, &method_flow), finding) != NULL)
        add(adviser, "write a small program that shows this to the library's maintainers",
            pool_format(adviser->pool, "strata reproduce %s --finding %td --out reproducer.c",
                        adviser->directory, finding - adviser->view->run->findings.items + 1));
    else
        add_rerun(adviser, "flow", "verify", "which traces the bytes within the library");
    add(adviser, "meanwhile, try another version or transport of the library", NULL);
}

static bool needs_newer_release(const run_t *run)
{
    for (size_t i = 0; i < run->damaged_count; i++)
        if (run->damaged[i].damage.newer_format > 0)
            return true;
    return false;
}

static void advise_on_gap(adviser_t *adviser)
{
    const finding_t *finding = adviser->finding;
    if (finding->precedence == PRECEDENCE_EARLY_EXIT)
        add(adviser, "call MPI_Finalize on every way out of the program, or else MPI_Abort", NULL);
    else if (finding->precedence == PRECEDENCE_KILL)
        add(adviser, "see who ended the job: a time limit, a lack of memory, or a user", NULL);
    else if (finding->precedence == PRECEDENCE_DAMAGE && needs_newer_release(adviser->view->run))
        add(adviser, "read the run with the release of Strata that recorded it, or a later one",
            NULL);
    else if (finding->file_count > 0)
        add(adviser, "see whether the disk was full, and that the files are those of this run",
            NULL);
    else if (ranks_overlap(&finding->ranks, &adviser->job->missing))
        add(adviser, "if the nodes have disks of their own, merge with one process on each",
            pool_format(adviser->pool, "mpirun -n NODES strata merge %s", adviser->directory));
    else
        add_remedy(adviser);
}

advice_t advice_for(const view_t *view, const finding_t *finding)
{
    static const struct {
        const char *kind;
        void (*advise)(adviser_t *adviser);
    } specialists[] = {
        {"hang", advise_on_hang},        {"deadlock", advise_on_deadlock},
        {"stall", advise_on_stall},      {"crash", advise_on_crash},
        {"anomaly", advise_on_anomaly},  {"corruption", advise_on_data},
        {"broken-flow", advise_on_data}, {"wrong-result", advise_on_data},
        {"incomplete", advise_on_gap},
    };
    const run_t *run = view->run;
    const job_t *job = run->jobs.items[finding->job > 0 ? finding->job - 1 : 0];
    adviser_t adviser = {.view = view,
                         .finding = finding,
                         .job = job,
                         .summary = &job->summary,
                         .pool = run->pool,
                         .directory = shell_path(run->path, run->pool)};
    for (size_t i = 0; i < sizeof(specialists) / sizeof(*specialists); i++)
        if (strcmp(specialists[i].kind, finding->kind) == 0)
            specialists[i].advise(&adviser);
    if (adviser.advice.count == 0)
        add_remedy(&adviser);
    if (finding->where != NULL && finding->where->file == NULL && finding->where->object != NULL)
        add(&adviser,
            pool_format(run->pool,
                        "to see the line, build %s with -g, and keep the binary that ran",
                        basename(finding->where->object)),
            NULL);
    return adviser.advice;
}
