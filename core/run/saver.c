/* Saves on a timer, and when another process of the node is dying. */
#include "core/run/saver.h"

#include "core/run/journal.h"
#include "core/run/node_file.h"
#include "core/run/peril.h"
#include "core/run/sentry.h"
#include "core/run/snapshot.h"
#include "record/side_thread.h"

enum {
    FIRST_MILLISECONDS = 500, /* many jobs that die, die young */
    USUAL_MILLISECONDS = 1000 * RECORD_SAVE_SECONDS,
};

static side_thread_t saver;

static void *save_often(void *context)
{
    (void)context;
    for (long pause = FIRST_MILLISECONDS;; pause *= pause < USUAL_MILLISECONDS ? 2 : 1) {
        bool alerted = node_file_wait(pause);
        if (side_thread_ends(&saver))
            return NULL;
        journal_write(RECORD_SLOT, snapshot_write, alerted ? &alerted : NULL);
        if (alerted && peril_announce((strata_peril_t){0}))
            journal_write(RECORD_SLOT, snapshot_write, &alerted);
    }
}

void saver_start(void)
{
    side_thread_start(&saver, "strata-saver", save_often);
}

void saver_stop(void)
{
    side_thread_stop(&saver);
    sentry_stop();
}
