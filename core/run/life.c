/* Starts and stops recording as MPI comes and goes. */
#include "core/run/life.h"

#include "core/chain/modules.h"
#include "core/chain/survey.h"
#include "core/entry/function.h"
#include "core/loader/hook.h"
#include "core/run/death.h"
#include "core/run/exits.h"
#include "core/run/journal.h"
#include "core/run/node_file.h"
#include "core/run/saver.h"
#include "core/run/sentry.h"
#include "core/run/signals.h"
#include "core/run/world.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/chain.h>

static _Atomic int users; /* the world, and each session */
static _Atomic bool recording;
static STRATA_THREAD_LOCAL const void *abort_caller;

void strata_record_flush(void)
{
    if (recording)
        journal_write(RECORD_SLOT, snapshot_write, NULL);
}

void strata_record_keep(const char *const *modules)
{
    journal_write(RECORD_EVENT, snapshot_write_part, modules);
}

const char *strata_record_path(void)
{
    return journal_is_open() ? node_file_path() : NULL;
}

static void save(void)
{
    if (recording)
        journal_write(RECORD_SNAPSHOT, snapshot_write, NULL);
}

static void begin_recording(void)
{
    if (!journal_open())
        return;
    snapshot_prepare();
    recording = true;
    save();
    snapshot_compare_clocks();
    signals_watch();
    exits_watch();
    hook_apply_all();
    saver_start();
    sentry_start();
}

void life_starting(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, begin_recording);
}

static void start_modules(void)
{
    modules_start();
    if (recording)
        survey_report_unseen();
}

void life_started(bool world)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    users++;
    if (world) {
        world_ask_library();
        journal_release();
    }
    survey_new_images();
    pthread_once(&once, start_modules);
    if (!recording)
        return;
    snapshot_set_running();
    /* A program may open any number of sessions, and a slot does not make the file grow. */
    journal_write(world ? RECORD_SNAPSHOT : RECORD_SLOT, snapshot_write, NULL);
    saver_start();
    sentry_close_ring();
}

bool life_is_last(void)
{
    return users == 1;
}

void life_finished(void)
{
    if (--users > 0 || !recording)
        return;
    snapshot_set_finalized();
    saver_stop();
    save();
}

void life_note_abort(const void *caller)
{
    /* From Fortran, the return address lies in the binding. */
    abort_caller = strata_caller.function == FUNCTION_MPI_Abort ? strata_caller.address : caller;
}

void life_aborting(int code)
{
    const char *call = abort_caller != NULL ? (const char *)abort_caller - 1 : NULL;
    if (recording)
        death_record((ending_t){RECORD_ABORTED, code, call, FUNCTION_MPI_Abort});
}

void life_resumed(void)
{
    snapshot_clear_ending();
}
