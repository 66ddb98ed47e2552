/* Records exit, _exit, and the MPI library's ending of a job over a fatal error. */
#include "core/run/exits.h"

#include "core/chain/library.h"
#include "core/chain/modules.h"
#include "core/loader/hook.h"
#include "core/run/death.h"
#include "core/run/journal.h"
#include "core/run/saver.h"

#include <stdlib.h>
#include <strata/chain.h>
#include <string.h>
#include <sys/types.h>

static strata_function_t real_exit, real_quick_exit, real_abort_job, real_write;

static ending_t exited(int status)
{
    return (ending_t){RECORD_EXITED, status & 0xff, NULL, NO_FUNCTION};
}

static void at_exit(int status, void *context)
{
    (void)context;
    if (!journal_is_open())
        return;
    saver_stop();
    if (!snapshot_is_finalized() || death_is_suspected()) {
        death_record(exited(status));
    } else if (snapshot_set_ending(exited(status))) {
        journal_write(RECORD_SNAPSHOT, snapshot_write, NULL);
        journal_release();
    }
    /* Otherwise a destructor may still finalise MPI. */
    if (snapshot_is_finalized())
        modules_close();
}

static void on_quick_exit(int status)
{
    death_record(exited(status));
    ((void (*)(int))real_quick_exit)(status);
}

static void record_failure(int code)
{
    const char *caller = strata_caller.address;
    death_record((ending_t){RECORD_FAILED, code, caller != NULL ? caller - 1 : NULL,
                            strata_caller.function});
}

static void on_library_exit(int status)
{
    record_failure(status);
    ((void (*)(int))real_exit)(status);
}

static int on_open_mpi_abort(void *communicator, int code)
{
    record_failure(code);
    return ((int (*)(void *, int))real_abort_job)(communicator, code);
}

/* MPICH asks its launcher to kill the job, and waits. This write is the only sign of it. */
static ssize_t on_mpich_write(int fd, const void *bytes, size_t size)
{
    static const char command[] = "cmd=abort exitcode=";
    if (size >= sizeof(command) && memcmp(bytes, command, sizeof(command) - 1) == 0)
        record_failure((int)strtol((const char *)bytes + sizeof(command) - 1, NULL, 10));
    return ((ssize_t(*)(int, const void *, size_t))real_write)(fd, bytes, size);
}

void exits_watch(void)
{
    const unsigned library = STRATA_HOOK_IN(STRATA_OWNER_MPI);
    on_exit(at_exit, NULL);
    hook_add("_Exit", STRATA_HOOK_EVERYWHERE, (strata_function_t)on_quick_exit, &real_quick_exit);
    hook_add("_exit", STRATA_HOOK_EVERYWHERE, (strata_function_t)on_quick_exit, &real_quick_exit);
    hook_add("exit", library, (strata_function_t)on_library_exit, &real_exit);
    if (strcmp(library_family(), "openmpi") == 0)
        hook_add("ompi_mpi_abort", library, (strata_function_t)on_open_mpi_abort, &real_abort_job);
    else
        hook_add("write", library, (strata_function_t)on_mpich_write, &real_write);
}
