/* Clocks that are kept in step are the better witness, and others are no witness at all. */
#include "tool/report/analyses/last_word.h"

#include <sys/param.h>

static const uint64_t in_step_ns = 500000000; /* between two nodes' ends of MPI_Init */
static const uint64_t handicap_ns = 250000000;

/* So ends a rank that has lost its peer, and that may follow within a millisecond. */
static bool may_follow_another(const last_word_t *word)
{
    return word->record.state == RECORD_FAILED ||
           (word->record.state == RECORD_SIGNALLED && word->in_mpi);
}

/* Those in MPI_Init come first. */
static uint64_t age(const last_word_t *word)
{
    uint64_t saved = word->record.saved_ns;
    return word->ready_ns != 0 ? (UINT64_C(1) << 62) + saved - word->ready_ns
                               : saved - word->record.started_ns;
}

static bool is_earlier_by_clock(const last_word_t *a, const last_word_t *b)
{
    return a->record.saved_ns != b->record.saved_ns ? a->record.saved_ns < b->record.saved_ns
                                                    : a->rank < b->rank;
}

static bool is_earlier_by_age(const last_word_t *a, const last_word_t *b)
{
    uint64_t first = age(a) + (may_follow_another(a) ? handicap_ns : 0);
    uint64_t second = age(b) + (may_follow_another(b) ? handicap_ns : 0);
    return first != second ? first < second : is_earlier_by_clock(a, b);
}

void last_word_keep_by_clock(last_word_t *kept, const last_word_t *other)
{
    if (other->known && (!kept->known || is_earlier_by_clock(other, kept)))
        *kept = *other;
}

void last_word_keep_by_age(last_word_t *kept, const last_word_t *other)
{
    if (other->known && (!kept->known || is_earlier_by_age(other, kept)))
        *kept = *other;
}

bool last_word_precedes(const last_word_t *first, const last_word_t *second)
{
    bool by_clock = is_earlier_by_clock(first, second);
    if (first->record.node == second->record.node)
        return by_clock;
    uint64_t apart =
        MAX(first->ready_ns, second->ready_ns) - MIN(first->ready_ns, second->ready_ns);
    bool in_step = first->ready_ns != 0 && apart <= in_step_ns;
    bool doubted = by_clock != (age(first) < age(second)) &&
                   may_follow_another(first) != may_follow_another(second);
    return in_step && !doubted ? by_clock : is_earlier_by_age(first, second);
}

void last_word_archive(archive_t *archive, last_word_t *word)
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
    ARCHIVE_NUMBER(archive, word->ready_ns);
    ARCHIVE_NUMBER(archive, word->after_signal);
    archive_name(archive, &record->host);
    archive_name(archive, &record->program);
    archive_name(archive, &record->call);
    archive_place(archive, &word->place);
    archive_place(archive, &word->where);
    archive_text(archive, &word->callee);
    ARCHIVE_NUMBER(archive, word->in_mpi);
}
