/* Reads the watchdogs' pulses, and the whole run only when some rank has waited for a while. It
 * asks for stack samples only if they would prove a deadlock, so a healthy job is never sampled. */
#include "tool/launch/monitor.h"

#include "record/pulse.h"
#include "tool/launch/listener.h"
#include "tool/report/methods/hang/hang.h"
#include "tool/report/report.h"
#include "tool/report/writers/text_report.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/clock.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

enum {
    STEP_MS = 200,
    REST_FACTOR = 10, /* it works for at most one part in this many of the time */
    FIRST_REREAD_MS = 1000,
    LAST_REREAD_MS = 30000,
    SAMPLING_MS = 10000, /* after which it may ask again */
    LAUNCHER_MS = 5000,  /* for it to end, after its ranks have */
    MOST_REPORTS = 3,
    PRINT_WAIT_STEPS = 200,
    PRINT_STEP_US = 10000,
};

typedef enum voice {
    QUIET,
    SPEAKING,
    DISMISSED,
} voice_t;

struct monitor_shared {
    _Atomic voice_t voice;
    _Atomic bool told, ended;
    _Atomic pid_t launcher;
};

typedef struct lookout {
    const char *directory;
    struct monitor_shared *shared;
    pulse_orders_t orders;
    uint64_t sampled_ms;
    bool sampled; /* it has asked for samples of this standstill */
    bool stuck;   /* and has found the job stuck */
    bool awaited; /* some rank was in MPI at the last look */
    bool news;    /* the last round of pulses brought some, or was of a job that moves */
    size_t jobs;
    unsigned notes, reports;
} lookout_t;

static void rest(uint64_t ms)
{
    nanosleep(&(struct timespec){(time_t)(ms / 1000), (long)(ms % 1000) * 1000000}, NULL);
}

/* Ranks that all compute for long may be hung, or just busy. */
static void print_note(const run_t *run)
{
    page_t page = page_open(stderr, DETAIL_BRIEF, run->pool);
    for (size_t i = 0; i < run->findings.count; i++) {
        const finding_t *finding = &run->findings.items[i];
        if (finding->precedence == PRECEDENCE_HANG)
            fprintf(stderr, "strata: note: %s%s%s\n", finding->message,
                    finding->where != NULL ? ", at " : "",
                    finding->where != NULL ? page_place(&page, finding->where, false) : "");
    }
}

static void speak(lookout_t *lookout, const run_t *run, const hang_state_t *found, bool ending)
{
    bool in_full = found->awaited;
    unsigned before = in_full ? lookout->reports++ : lookout->notes++;
    voice_t quiet = QUIET;
    if ((before >= MOST_REPORTS && !found->deadlocked) ||
        !atomic_compare_exchange_strong(&lookout->shared->voice, &quiet, SPEAKING))
        return;
    if (in_full) {
        fputc('\n', stderr);
        report_text_write(&(view_t){.run = run, .detail = DETAIL_BRIEF, .ending = ending}, stderr);
    } else {
        print_note(run);
    }
    fflush(stderr);
    lookout->shared->told = in_full;
    lookout->shared->voice = QUIET;
}

/* The conclusions on all jobs of the directory together. */
static hang_state_t sum_up(const run_t *run)
{
    hang_state_t sum = {.hopeless = true};
    for (size_t i = 0; i < run->jobs.count; i++) {
        const job_t *job = run->jobs.items[i];
        const hang_state_t *state = summary_peek(&job->summary, &method_hang);
        if (job->summary.ending.fates[FATE_RUNNING].processes == 0 &&
            !(state->ended && i + 1 == run->jobs.count))
            continue;
        sum.hung |= state->hung;
        sum.ended |= state->ended;
        sum.awaited |= state->awaited;
        sum.deadlocked |= state->deadlocked;
        sum.may_be_deadlocked |= state->may_be_deadlocked;
        sum.hopeless &= state->hopeless;
    }
    return sum;
}

static uint64_t slices_of(const pulses_t *pulses)
{
    return pulses->files / (LISTENER_SLICE + 1) + 1;
}

static void look(lookout_t *lookout, const pulses_t *pulses)
{
    run_t run = run_read(&(run_request_t){.directory = lookout->directory,
                                          .signs = LIVENESS_ANY,
                                          .quiet = true,
                                          .without_symbols = !pulses->still && !lookout->sampled});
    hang_state_t found = sum_up(&run);
    bool stuck = found.hung || found.deadlocked;
    if (run.jobs.count != lookout->jobs || (found.awaited && !lookout->awaited)) {
        lookout->sampled &= run.jobs.count == lookout->jobs;
        lookout->shared->told = lookout->stuck = false;
    }
    lookout->jobs = run.jobs.count;
    lookout->awaited = found.awaited;
    if (found.may_be_deadlocked && !lookout->sampled) {
        lookout->orders.sample = strata_clock_ms(CLOCK_REALTIME);
        pulse_send_order(lookout->directory, PULSE_ORDER(lookout->orders, sample));
        lookout->sampled = true;
        lookout->sampled_ms = strata_clock_ms(CLOCK_MONOTONIC);
    } else if (strata_clock_ms(CLOCK_MONOTONIC) - lookout->sampled_ms >
                   SAMPLING_MS * slices_of(pulses) &&
               !lookout->stuck) {
        lookout->sampled = false;
    }
    /* Until all have their samples, it may show only a part of a deadlock. */
    bool complete = !found.may_be_deadlocked || found.ended;
    if (stuck && complete && !lookout->stuck)
        speak(lookout, &run, &found, pulses->ends && (found.hung || found.hopeless));
    if (!stuck && found.awaited) /* and so is not just gone */
        lookout->shared->told = false;
    lookout->stuck = stuck && (complete || lookout->stuck);
    const pulse_orders_t none = {0};
    /* Or each process that starts later would take it as its own. */
    if (lookout->stuck && lookout->sampled)
        pulse_send_order(lookout->directory, PULSE_ORDER(none, sample));
    if (found.deadlocked && found.hopeless && pulses->ends) {
        lookout->orders.end = strata_clock_ms(CLOCK_REALTIME);
        pulse_send_order(lookout->directory, PULSE_ORDER(lookout->orders, end));
    }
    run_free(&run);
}

static void signal_launcher(const lookout_t *lookout, int number)
{
    pid_t launcher = lookout->shared->launcher;
    if (launcher > 0)
        kill(launcher, number);
}

/* srun leaves a rank alone that cannot end itself, as one that is stopped. */
static _Noreturn void see_launcher_out(const lookout_t *lookout)
{
    bool urged = false;
    for (uint64_t waited = 0; report_run_is_live(lookout->directory);) {
        uint64_t ms = MIN(FIRST_REREAD_MS + waited / 4, LAST_REREAD_MS);
        if (waited >= LAUNCHER_MS && !urged)
            signal_launcher(lookout, SIGTERM);
        urged = waited >= LAUNCHER_MS;
        rest(ms);
        waited += ms;
    }
    rest(LAUNCHER_MS);
    signal_launcher(lookout, SIGKILL);
    _exit(0);
}

/* A large job's files are read at a walk, unless a report is near. */
static void pause_in_round(const pulses_t *heard, void *context)
{
    const lookout_t *lookout = context;
    if (heard->ended)
        lookout->shared->ended = true;
    if (lookout->stuck || !lookout->news || !(heard->declared || lookout->sampled))
        rest(STEP_MS);
}

static _Noreturn void keep_lookout(lookout_t *lookout)
{
    listener_t listener = {
        .directory = lookout->directory, .pause = pause_in_round, .context = lookout};
    uint64_t digest = 0, looked_ms = 0, reread_ms = FIRST_REREAD_MS;
    for (uint64_t rest_ms = STEP_MS;;) {
        rest(rest_ms);
        uint64_t worked_ms = strata_clock_ms(CLOCK_PROCESS_CPUTIME_ID),
                 now = strata_clock_ms(CLOCK_MONOTONIC);
        pulses_t pulses = listener_round(&listener);
        bool changed = pulses.digest != digest;
        lookout->news = changed || !(pulses.declared || lookout->sampled);
        if (pulses.digest == 0) {
            lookout->stuck = lookout->sampled = false;
        } else if (changed || (!lookout->stuck && now - looked_ms >= reread_ms)) {
            reread_ms = changed ? FIRST_REREAD_MS * slices_of(&pulses)
                                : MIN(2 * reread_ms, LAST_REREAD_MS * slices_of(&pulses));
            looked_ms = now;
            look(lookout, &pulses);
        }
        digest = pulses.digest;
        /* A script may go on to launch another job. */
        lookout->shared->ended = pulses.ended;
        if (pulses.ended && lookout->shared->launcher != 0)
            see_launcher_out(lookout);
        /* While samples are awaited, a report is near. */
        worked_ms = strata_clock_ms(CLOCK_PROCESS_CPUTIME_ID) - worked_ms;
        rest_ms = MAX(STEP_MS, worked_ms * (lookout->sampled && !lookout->stuck ? 1 : REST_FACTOR));
    }
}

monitor_t monitor_start(const char *directory)
{
    void *shared = mmap(NULL, sizeof(struct monitor_shared), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return (monitor_t){0};
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        static char buffer[1 << 16]; /* so that the job's output does not cut a report in pieces */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(0);
        close(STDIN_FILENO);
        close(STDOUT_FILENO);
        setvbuf(stderr, buffer, _IOFBF, sizeof(buffer));
        keep_lookout(&(lookout_t){.directory = directory, .shared = shared});
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child > 0 ? (monitor_t){child, shared, directory} : (monitor_t){0};
}

_Atomic pid_t *monitor_launcher(const monitor_t *monitor)
{
    return monitor->pid != 0 ? &monitor->shared->launcher : NULL;
}

monitored_t monitor_stop(const monitor_t *monitor)
{
    if (monitor->pid == 0)
        return (monitored_t){0};
    for (int step = 0; step < PRINT_WAIT_STEPS; step++) {
        voice_t quiet = QUIET;
        if (atomic_compare_exchange_strong(&monitor->shared->voice, &quiet, DISMISSED))
            break;
        usleep(PRINT_STEP_US);
    }
    kill(monitor->pid, SIGKILL);
    waitpid(monitor->pid, NULL, 0);
    /* The job may have ended since its last round. */
    listener_t listener = {.directory = monitor->directory};
    bool ended = monitor->shared->ended || listener_round(&listener).ended;
    free(listener.waits);
    return (monitored_t){monitor->shared->told, ended};
}
