/* Draws a job's outcome, and the findings that explain it, from the fates of its processes. */
#include "tool/report/analyses/ending.h"

#include "tool/report/base/heap.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

const char *ending_signal_name(int number, pool_t *pool)
{
    /* sigabbrev_np is too new for the C libraries of many clusters. */
#define NAMED(name) [name] = #name
    static const char *const names[NSIG] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS),
    };
#undef NAMED
    if (number > 0 && number < NSIG && names[number] != NULL)
        return names[number];
    return pool_format(pool, "signal %d", number);
}

static int code_of(const last_word_t *word)
{
    return (int)(int32_t)(uint32_t)word->record.code;
}

static void describe_signal(const last_word_t *word, finding_t *finding, char **text, pool_t *pool)
{
    const place_t *place = word->place;
    finding->signal = ending_signal_name(code_of(word), pool);
    heap_append(text, " crashed with %s (%s)", finding->signal, strsignal(code_of(word)));
    if (word->callee != NULL) {
        heap_append(text, " in %s()", word->callee);
    } else if (place != NULL) {
        if (place->function != NULL)
            heap_append(text, " in %s()", place->function);
        if (!place->application)
            heap_append(text, " in %s",
                        basename(place->file != NULL ? place->file : place->object));
    }
    if (word->where != NULL && word->where != place && word->where->function != NULL)
        heap_append(text, "%s %s()",
                    word->callee != NULL || place != NULL ? ", called from" : " under",
                    word->where->function);
    if (finding->call != NULL)
        heap_append(text, ", during %s", finding->call);
    /* Bad arguments make a sound MPI library fault too, so its code proves nothing. */
    bool own = finding->where != NULL && !word->in_mpi;
    finding->blame = own ? STRATA_BLAME_APPLICATION : STRATA_BLAME_UNKNOWN;
    finding->call = word->in_mpi ? word->callee : finding->call;
}

static void add_crash(const last_word_t *word, findings_t *findings, pool_t *pool)
{
    ranks_t ranks = {0};
    ranks_add(&ranks, word->rank);
    uint64_t state = word->record.state;
    finding_t finding = {
        .kind = "crash",
        .severity = STRATA_ERROR,
        .blame = STRATA_BLAME_APPLICATION,
        .precedence = PRECEDENCE_CRASH,
        .call = word->record.call[0] != '\0' ? word->record.call : NULL,
        .where = word->where,
        .has_code = state == RECORD_ABORTED || state == RECORD_EXITED,
        .code = code_of(word),
    };

    char *text = heap_format("%s", ranks_phrase(&ranks, pool));
    if (state == RECORD_SIGNALLED) {
        describe_signal(word, &finding, &text, pool);
    } else if (state == RECORD_ABORTED) {
        heap_append(&text, " called MPI_Abort with code %d", finding.code);
    } else if (state == RECORD_EXITED) {
        heap_append(&text, " exited with status %d before MPI_Finalize, which ended the job",
                    finding.code);
    } else {
        finding.blame = STRATA_BLAME_UNKNOWN;
        heap_append(&text, " was ended by the MPI library after a fatal error");
        finding.call = finding.call == NULL && word->in_mpi ? word->callee : finding.call;
        if (finding.call != NULL)
            heap_append(&text, "; its latest call was %s", finding.call);
    }
    finding.message = pool_take(pool, text);
    findings_add(findings, finding, &ranks);
    ranks_free(&ranks);
}

/* "rank 3", or "4 processes" if their launcher did not tell them their ranks. */
static const char *who(const ending_t *ending, fate_t fate, pool_t *pool)
{
    uint64_t processes = ending->fates[fate].processes;
    if (processes > 1 && ending->fates[fate].ranks.count == 0)
        return pool_format(pool, "%ju processes", (uintmax_t)processes);
    return ranks_phrase(&ending->fates[fate].ranks, pool);
}

static void add_early_exit(const ending_t *ending, findings_t *findings, pool_t *pool)
{
    char *text =
        heap_format("%s exited without calling MPI_Finalize", who(ending, FATE_EXITED, pool));
    if (ending->bad_exit.known)
        heap_append(&text, " (status %d)", code_of(&ending->bad_exit));
    findings_add_incomplete(findings, PRECEDENCE_EARLY_EXIT, &ending->fates[FATE_EXITED].ranks,
                            pool_take(pool, text))
        ->blame = STRATA_BLAME_APPLICATION;
}

static void add_kill(const ending_t *ending, findings_t *findings, pool_t *pool)
{
    uint64_t vanished = ending->fates[FATE_VANISHED].processes;
    uint64_t terminated = ending->fates[FATE_TERMINATED].processes;
    const char *signal =
        ending->termination.known ? ending_signal_name(code_of(&ending->termination), pool) : NULL;

    char *text = NULL;
    if (vanished > 0)
        heap_append(&text,
                    "%s left no final record, as after kill -9 or the loss of a node: up to the "
                    "last %d seconds of %s calls are lost%s",
                    who(ending, FATE_VANISHED, pool), RECORD_SAVE_SECONDS,
                    vanished > 1 ? "their" : "its", terminated > 0 ? "; " : "");
    if (terminated > 0)
        heap_append(&text, "%s %s killed%s%s before MPI_Finalize, and saved just before",
                    who(ending, FATE_TERMINATED, pool), terminated > 1 ? "were" : "was",
                    signal != NULL ? " by " : "", signal != NULL ? signal : "");
    if (ending->starting > 0 && ending->fates[FATE_RUNNING].processes == 0)
        heap_append(&text, "; %ju had not left MPI_Init", (uintmax_t)ending->starting);

    fate_t suspects = vanished > 0 ? FATE_VANISHED : FATE_TERMINATED;
    finding_t *finding = findings_add_incomplete(
        findings, PRECEDENCE_KILL, &ending->fates[suspects].ranks, pool_take(pool, text));
    finding->signal = signal;
    finding->order = 1; /* after the suspects */
}

const ranks_t *ending_suspects(const ending_t *ending)
{
    const ranks_t *vanished = &ending->fates[FATE_VANISHED].ranks;
    if (ending->outlived.count > 0)
        return &ending->outlived;
    bool few = ending->fates[FATE_VANISHED].processes <= ending->fates[FATE_TERMINATED].processes;
    return vanished->count > 0 && few ? vanished : NULL;
}

/* Only a warning: a rank that is too slow to save between SIGTERM and SIGKILL looks the same. */
static void add_suspects(const ending_t *ending, findings_t *findings, pool_t *pool)
{
    const ranks_t *suspects = ending_suspects(ending);
    if (suspects == NULL)
        return;
    bool several = ranks_size(suspects) > 1;
    finding_t finding = {
        .kind = "crash",
        .precedence = PRECEDENCE_KILL,
        .message = pool_format(pool,
                               "%s %s missing, and the suspect: %s died without a record, as by "
                               "kill -9 or for lack of memory, while the others were terminated",
                               ranks_phrase(suspects, pool), several ? "are" : "is",
                               several ? "they" : "it")};
    findings_add(findings, finding, suspects);
}

/* The process whose failure ended the job, or NULL. */
static const last_word_t *find_cause(const ending_t *ending, bool killed)
{
    const last_word_t *failure = &ending->failure, *exited = &ending->bad_exit;

    /* A program's handler for SIGTERM may exit with any status. */
    if (exited->known && !exited->after_signal &&
        (failure->known ? last_word_precedes(exited, failure) : killed))
        return exited;
    return failure->known ? failure : NULL;
}

outcome_t ending_conclude(const ending_t *ending, findings_t *findings, pool_t *pool)
{
    bool killed =
        ending->fates[FATE_TERMINATED].processes + ending->fates[FATE_VANISHED].processes > 0;
    const last_word_t *cause = find_cause(ending, killed);
    if (cause != NULL) {
        add_crash(cause, findings, pool);
        return OUTCOME_CRASHED;
    }

    bool exited = ending->fates[FATE_EXITED].processes > 0;
    if (exited)
        add_early_exit(ending, findings, pool);
    add_suspects(ending, findings, pool);
    if (killed)
        add_kill(ending, findings, pool);
    if (ending->fates[FATE_RUNNING].processes > 0)
        return OUTCOME_RUNNING;
    bool finished = !killed && (exited || ending->fates[FATE_FINALIZED].processes > 0);
    return finished ? OUTCOME_FINISHED : OUTCOME_KILLED;
}
