/* Finds the first cause of a process's end, and saves it. */
#include "core/run/death.h"

#include "core/entry/function.h"
#include "core/run/journal.h"
#include "core/run/node_file.h"
#include "core/run/peril.h"

#include <stdatomic.h>
#include <strata/base.h>
#include <strata/clock.h>
#include <time.h>

/* A handler that leaves by longjmp may leave no sign of that, so a suspicion lapses. */
enum {
    SUSPICION_MS = 10 * 1000,
    WAIT_STEPS = 2000,
    WAIT_STEP_NS = 1000 * 1000,
};

static STRATA_THREAD_LOCAL struct {
    int signal;
    const void *where;
    bool blocked; /* while its handler runs */
    uint64_t since;
} suspect;

static const void *_Atomic recorder; /* the `suspect` of the thread that is recording */

bool death_is_suspected(void)
{
    return suspect.signal != 0 && strata_now_ms() - suspect.since < SUSPICION_MS;
}

void death_suspect(int signal, const void *where, bool blocked)
{
    suspect.blocked = blocked;
    suspect.signal = signal;
    suspect.where = where;
    suspect.since = strata_now_ms();
}

void death_acquit(void)
{
    suspect.signal = 0;
}

void death_review(const sigset_t *mask, int arriving)
{
    if (suspect.signal != 0 && suspect.signal != arriving && suspect.blocked &&
        !sigismember(mask, suspect.signal))
        death_acquit();
}

static void record(ending_t ending, const void *context)
{
    sigset_t mask;
    if (ending.state != RECORD_SIGNALLED && pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0)
        death_review(&mask, 0);
    bool clean = ending.state == RECORD_EXITED && (ending.code == 0 || snapshot_is_finalized());
    if (!clean && death_is_suspected())
        ending = (ending_t){RECORD_SIGNALLED, suspect.signal, suspect.where, NO_FUNCTION};
    if (!snapshot_set_ending(ending))
        return;
    journal_write_last(snapshot_write, NULL);
    journal_release();
    /* Only now, as SIGKILL may follow at once. */
    const void *instruction = ending.state == RECORD_SIGNALLED ? ending.where : NULL;
    if (!(clean && snapshot_is_finalized()) &&
        peril_announce((strata_peril_t){true, context, instruction}))
        journal_write_last(snapshot_write, NULL);
    if (!snapshot_is_finalized())
        node_file_alert();
}

/* Threads often fail together, and the second must not end the process under the first. */
static void record_in_turn(ending_t ending, const void *context)
{
    for (int step = 0; journal_is_open() && step < WAIT_STEPS && recorder != &suspect; step++) {
        const void *none = NULL;
        if (atomic_compare_exchange_strong(&recorder, &none, &suspect)) {
            record(ending, context);
            recorder = NULL;
            return;
        }
        nanosleep(&(struct timespec){.tv_nsec = WAIT_STEP_NS}, NULL);
    }
}

void death_record(ending_t ending)
{
    record_in_turn(ending, NULL);
}

void death_record_signal(int signal, const void *where, const void *context)
{
    record_in_turn((ending_t){RECORD_SIGNALLED, signal, where, NO_FUNCTION}, context);
}

void death_foresee(const void *context)
{
    /* The saver's next turn will do: a frame for each signal would make the file grow. */
    if (journal_is_open())
        peril_announce((strata_peril_t){.context = context});
}
