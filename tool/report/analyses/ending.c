/* Sorts processes by their fates, and keeps the earliest of those that may have ended the job. */
#include "tool/report/analyses/ending.h"

#include "tool/report/methods/stacks/spot.h"

#include <signal.h>

static bool is_fault(uint64_t number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

fate_t ending_fate(const process_t *process)
{
    const record_process_t *record = &process->record;
    bool signalled = record->state == RECORD_SIGNALLED;
    /* One that lives on after a signal has a handler that recovered. */
    if (process->alive)
        return record->finalized ? FATE_FINALIZED : FATE_RUNNING;
    if (record->state == RECORD_ABORTED || record->state == RECORD_FAILED ||
        (signalled && is_fault(record->code)))
        return FATE_FAILED;
    if (record->finalized)
        return FATE_FINALIZED;
    if (record->state == RECORD_EXITED)
        return FATE_EXITED;
    return signalled || record->alerted ? FATE_TERMINATED : FATE_VANISHED;
}

static void locate_failure(last_word_t *word, const process_t *process)
{
    spot_t spot;
    word->where = word->place != NULL && word->place->application ? word->place : NULL;
    if (!stacks_failure(process, &spot))
        return;
    word->where = spot.where != NULL ? spot.where : word->where;
    word->callee = spot.callee;
    word->in_mpi = spot.in_mpi;
}

/* What is known of the node may have grown since the word was kept. */
static void date(const ending_t *ending, last_word_t *word, last_word_t *youngest)
{
    word->ready_ns = ending->ready_ns;
    word->after_signal =
        ending->termination.known && ending->termination.record.saved_ns < word->record.saved_ns;
    *youngest = *word;
}

static void add_last_word(ending_t *ending, const process_t *process, fate_t fate)
{
    const record_process_t *record = &process->record;
    last_word_t word = {.known = true, .rank = process->rank, .record = *record};
    if (fate == FATE_FAILED) {
        strata_location_t where = {(uint32_t)record->where_object, record->where_offset};
        /* A signal's location is an instruction, which need not be a call. */
        const char *call = record->state == RECORD_SIGNALLED ? "" : record->call;
        word.place = payload_place(&process->payload, where, call);
        locate_failure(&word, process);
        last_word_keep_by_clock(&ending->failure, &word);
    } else if (fate == FATE_EXITED && record->code != 0) {
        locate_failure(&word, process);
        last_word_keep_by_clock(&ending->bad_exit, &word);
    } else if (fate == FATE_TERMINATED && record->state == RECORD_SIGNALLED) {
        last_word_keep_by_clock(&ending->termination, &word);
    }
}

void ending_add(ending_t *ending, const process_t *process)
{
    const record_process_t *record = &process->record;
    fate_t fate = ending_fate(process);
    ending->fates[fate].processes++;
    ranks_add(&ending->fates[fate].ranks, process->rank);
    ending->starting += record->state == RECORD_STARTING;
    ranks_add(&ending->outlived, process_rank_of(record->outlived));

    uint64_t ready_ns = record->saved_ns - record->elapsed_ns;
    if (record->elapsed_ns != 0 && (ending->ready_ns == 0 || ready_ns < ending->ready_ns))
        ending->ready_ns = ready_ns;
    add_last_word(ending, process, fate);
    if (ending->failure.known)
        date(ending, &ending->failure, &ending->youngest_failure);
    if (ending->bad_exit.known)
        date(ending, &ending->bad_exit, &ending->youngest_exit);
}

void ending_merge(ending_t *into, const ending_t *from)
{
    for (size_t i = 0; i < FATE_COUNT; i++) {
        into->fates[i].processes += from->fates[i].processes;
        ranks_merge(&into->fates[i].ranks, &from->fates[i].ranks);
    }
    into->starting += from->starting;
    ranks_merge(&into->outlived, &from->outlived);
    last_word_keep_by_clock(&into->failure, &from->failure);
    last_word_keep_by_clock(&into->bad_exit, &from->bad_exit);
    last_word_keep_by_clock(&into->termination, &from->termination);
    last_word_keep_by_age(&into->youngest_failure, &from->youngest_failure);
    last_word_keep_by_age(&into->youngest_exit, &from->youngest_exit);
}

void ending_settle(ending_t *ending)
{
    ranks_t unrecorded = ranks_within(&ending->outlived, &ending->fates[FATE_VANISHED].ranks);
    ranks_free(&ending->outlived);
    ending->outlived = unrecorded;
    if (ending->youngest_failure.known &&
        last_word_precedes(&ending->youngest_failure, &ending->failure))
        ending->failure = ending->youngest_failure;
    if (ending->youngest_exit.known &&
        last_word_precedes(&ending->youngest_exit, &ending->bad_exit))
        ending->bad_exit = ending->youngest_exit;
}

void ending_archive(archive_t *archive, void *state)
{
    ending_t *ending = state;
    for (size_t i = 0; i < FATE_COUNT; i++) {
        ARCHIVE_NUMBER(archive, ending->fates[i].processes);
        archive_ranks(archive, &ending->fates[i].ranks);
    }
    ARCHIVE_NUMBER(archive, ending->starting);
    archive_ranks(archive, &ending->outlived);
    last_word_archive(archive, &ending->failure);
    last_word_archive(archive, &ending->bad_exit);
    last_word_archive(archive, &ending->termination);
    last_word_archive(archive, &ending->youngest_failure);
    last_word_archive(archive, &ending->youngest_exit);
    archive_require(archive, ending->youngest_failure.known == ending->failure.known &&
                                 ending->youngest_exit.known == ending->bad_exit.known);
    archive_require(archive, ending->failure.known == (ending->fates[FATE_FAILED].processes > 0));
}

void ending_free(ending_t *ending)
{
    for (size_t i = 0; i < FATE_COUNT; i++)
        ranks_free(&ending->fates[i].ranks);
    ranks_free(&ending->outlived);
}

const char *outcome_name(outcome_t outcome)
{
    static const char *const names[] = {"finished", "running", "killed", "hung", "crashed"};
    return names[outcome];
}

const char *fate_name(fate_t fate)
{
    static const char *const names[FATE_COUNT] = {"finalized", "running",    "exited",
                                                  "failed",    "terminated", "vanished"};
    return names[fate];
}
