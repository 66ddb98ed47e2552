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

static void keep_earlier(last_word_t *kept, const last_word_t *other)
{
    uint64_t time = other->record.saved_ns;
    if (other->known && (!kept->known || time < kept->record.saved_ns ||
                         (time == kept->record.saved_ns && other->rank < kept->rank)))
        *kept = *other;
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

void ending_add(ending_t *ending, const process_t *process)
{
    const record_process_t *record = &process->record;
    fate_t fate = ending_fate(process);
    ending->fates[fate].processes++;
    ranks_add(&ending->fates[fate].ranks, process->rank);
    ending->starting += record->state == RECORD_STARTING;

    last_word_t word = {.known = true, .rank = process->rank, .record = *record};
    if (fate == FATE_FAILED) {
        strata_location_t where = {(uint32_t)record->where_object, record->where_offset};
        /* A signal's location is an instruction, which need not be a call. */
        const char *call = record->state == RECORD_SIGNALLED ? "" : record->call;
        word.place = payload_place(&process->payload, where, call);
        locate_failure(&word, process);
        keep_earlier(&ending->failure, &word);
    } else if (fate == FATE_EXITED && record->code != 0) {
        locate_failure(&word, process);
        keep_earlier(&ending->bad_exit, &word);
    } else if (fate == FATE_TERMINATED && record->state == RECORD_SIGNALLED) {
        keep_earlier(&ending->termination, &word);
    }
}

void ending_merge(ending_t *into, const ending_t *from)
{
    for (size_t i = 0; i < FATE_COUNT; i++) {
        into->fates[i].processes += from->fates[i].processes;
        ranks_merge(&into->fates[i].ranks, &from->fates[i].ranks);
    }
    into->starting += from->starting;
    keep_earlier(&into->failure, &from->failure);
    keep_earlier(&into->bad_exit, &from->bad_exit);
    keep_earlier(&into->termination, &from->termination);
}

static void archive_last_word(archive_t *archive, last_word_t *word)
{
    record_process_t *record = &word->record;
    uint64_t *const numbers[] = {&record->state,      &record->code,       &record->finalized,
                                 &record->alerted,    &record->started_ns, &record->saved_ns,
                                 &record->elapsed_ns, &record->node,       &record->pid};
    if (!ARCHIVE_NUMBER(archive, word->known))
        return;
    archive_rank(archive, &word->rank);
    for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
        ARCHIVE_NUMBER(archive, *numbers[i]);
    archive_name(archive, &record->host);
    archive_name(archive, &record->program);
    archive_name(archive, &record->call);
    archive_place(archive, &word->place);
    archive_place(archive, &word->where);
    archive_text(archive, &word->callee);
    ARCHIVE_NUMBER(archive, word->in_mpi);
}

void ending_archive(archive_t *archive, void *state)
{
    ending_t *ending = state;
    for (size_t i = 0; i < FATE_COUNT; i++) {
        ARCHIVE_NUMBER(archive, ending->fates[i].processes);
        archive_ranks(archive, &ending->fates[i].ranks);
    }
    ARCHIVE_NUMBER(archive, ending->starting);
    archive_last_word(archive, &ending->failure);
    archive_last_word(archive, &ending->bad_exit);
    archive_last_word(archive, &ending->termination);
    archive_require(archive, ending->failure.known == (ending->fates[FATE_FAILED].processes > 0));
}

void ending_free(ending_t *ending)
{
    for (size_t i = 0; i < FATE_COUNT; i++)
        ranks_free(&ending->fates[i].ranks);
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
