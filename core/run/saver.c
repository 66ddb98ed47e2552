/* Saves on a timer, and when another process of the node is dying. */
#include "core/run/saver.h"

#include "core/run/journal.h"
#include "core/run/node_file.h"
#include "core/run/peril.h"
#include "core/run/snapshot.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum {
    FIRST_MILLISECONDS = 500, /* many jobs that die, die young */
    USUAL_MILLISECONDS = 1000 * RECORD_SAVE_SECONDS,
};

typedef enum saver_state {
    ABSENT,
    SAVING,
    STOPPING,
} saver_state_t;

static _Atomic saver_state_t state;

static void *save_often(void *context)
{
    (void)context;
    for (long pause = FIRST_MILLISECONDS;; pause *= pause < USUAL_MILLISECONDS ? 2 : 1) {
        bool alerted = node_file_wait(pause);
        saver_state_t stopping = STOPPING;
        if (atomic_compare_exchange_strong(&state, &stopping, ABSENT))
            return NULL;
        journal_write(RECORD_SLOT, snapshot_write, alerted ? &alerted : NULL);
        if (alerted && peril_announce((strata_peril_t){0}))
            journal_write(RECORD_SLOT, snapshot_write, &alerted);
    }
}

void saver_start(void)
{
    if (atomic_exchange(&state, SAVING) != ABSENT)
        return;
    /* The thread inherits this mask, and so takes no signal that was meant for the program. */
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, save_often, NULL) == 0) {
        pthread_setname_np(thread, "strata-saver");
        pthread_detach(thread);
    } else {
        state = ABSENT;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void saver_stop(void)
{
    saver_state_t saving = SAVING;
    atomic_compare_exchange_strong(&state, &saving, STOPPING);
}
