/* Finds the first cause of a process's end, and saves it. */
#include "core/run/death.h"

#include "core/entry/function.h"
#include "core/run/journal.h"
#include "core/run/node_file.h"

#include <strata/base.h>
#include <time.h>

/* A handler that leaves by longjmp may leave no sign of that, so a suspicion lapses. */
enum {
    SUSPICION_SECONDS = 10
};

static STRATA_THREAD_LOCAL struct {
    int signal;
    const void *where;
    bool blocked; /* while its handler runs */
    time_t since;
} suspect;

static time_t seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

bool death_is_suspected(void)
{
    return suspect.signal != 0 && seconds() - suspect.since < SUSPICION_SECONDS;
}

void death_suspect(int signal, const void *where, bool blocked)
{
    suspect.blocked = blocked;
    suspect.signal = signal;
    suspect.where = where;
    suspect.since = seconds();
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

void death_record(ending_t ending)
{
    if (!journal_is_open())
        return;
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
    if (!snapshot_is_finalized())
        node_file_alert();
}
