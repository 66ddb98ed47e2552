/* Stands in for MPI_ERRORS_ARE_FATAL, to write what is known before the library ends the job. The
 * program sees the handler that it expects, and the job then ends as it would have. */
#include "local.h"
#include "match_inbox.h"
#include "match_meeting.h"
#include "match_replay.h"
#include "modules/operations/lock.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OPEN_MPI
static const bool open_mpi = true;

/* It names the function that failed, which Open MPI passes as one more argument. */
extern void ompi_mpi_errors_are_fatal_comm_handler(MPI_Comm *, int *, ...) __attribute__((weak));
#else
static const bool open_mpi = false;
#endif

/* For the handler that communicators are born with, and for one that the program has set. */
static MPI_Errhandler inborn = MPI_ERRHANDLER_NULL, chosen = MPI_ERRHANDLER_NULL;
static _Atomic MPI_Errhandler of_world = MPI_ERRORS_ARE_FATAL; /* only for comparing */

/* An error that must wait until its call has returned. */
static STRATA_THREAD_LOCAL struct {
    bool allowed;
    int error;
    MPI_Comm comm;
} deferred;

/* A call that has run a handler returns success in MPICH 5, so the error is kept for its hook. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 50000000
static const bool handlers_swallow = true;
#else
static const bool handlers_swallow = false;
#endif
static STRATA_THREAD_LOCAL int swallowed;

/* MPICH then runs handlers under a lock of its own, and most calls would fail an assertion. */
static bool handlers_are_locked(void)
{
    return !open_mpi && match.threads;
}

static void last_words(int error)
{
    /* Open MPI's own codes are their classes, and asking about any other would be an error. */
    int class = error;
    if (!open_mpi)
        match.mpi.Error_class(error, &class);
    if (!match_enter_soon())
        return;
    if (!inbox_last_words(class == MPI_ERR_TRUNCATE || class == MPI_ERR_IN_STATUS))
        meetings_last_words(class != MPI_SUCCESS);
    replay_last_words();
    match_leave();
}

static void raise_fatal(MPI_Comm comm, int error)
{
    /* The program may have freed the communicator of a request. */
    MPI_Comm victim = check.comms->find(comm) != NULL ? comm : MPI_COMM_WORLD;
    match.mpi.Comm_set_errhandler(victim, MPI_ERRORS_ARE_FATAL);
    match.mpi.Comm_call_errhandler(victim, error);
}

/* Even MPI_Abort takes the lock, so an error in a call that no hook sees must end in exit. */
static void end_under_lock(MPI_Comm comm, int error)
{
    if (deferred.allowed) {
        deferred.comm = comm;
        deferred.error = error;
        return;
    }
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0, class = MPI_ERR_UNKNOWN;
    match.mpi.Error_class(error, &class);
    match.mpi.Error_string(error, text, &length);
    fprintf(stderr, "Fatal error: %s\n", text);
    exit(class);
}

static void end_job(MPI_Comm *comm, int *error, va_list more)
{
    if (handlers_are_locked()) {
        end_under_lock(*comm, *error);
        return;
    }
    last_words(*error);
#ifdef OPEN_MPI
    if (ompi_mpi_errors_are_fatal_comm_handler != NULL)
        ompi_mpi_errors_are_fatal_comm_handler(comm, error, va_arg(more, const char *), NULL);
#else
    (void)more;
#endif
    raise_fatal(*comm, *error);
}

static void on_chosen(MPI_Comm *comm, int *error, ...)
{
    va_list more;
    va_start(more, error);
    end_job(comm, error, more);
    va_end(more);
}

/* In MPICH, a communicator that was never given a handler follows the world's. */
static void on_inborn(MPI_Comm *comm, int *error, ...)
{
    MPI_Errhandler handler = *comm != MPI_COMM_WORLD ? of_world : MPI_ERRORS_ARE_FATAL;
    if (handler == MPI_ERRORS_RETURN) {
        swallowed = *error;
        return;
    }
    if (handler != MPI_ERRORS_ARE_FATAL && !handlers_are_locked()) {
        match.mpi.Comm_call_errhandler(MPI_COMM_WORLD, *error);
        return;
    }
    va_list more;
    va_start(more, error);
    end_job(comm, error, more);
    va_end(more);
}

static void replace(MPI_Comm comm, MPI_Errhandler old, MPI_Errhandler new)
{
    MPI_Errhandler handler;
    if (match.mpi.Comm_get_errhandler(comm, &handler) != MPI_SUCCESS)
        return;
    if (handler == old)
        match.mpi.Comm_set_errhandler(comm, new);
    match.mpi.Errhandler_free(&handler);
}

/* Other communicators inherit it. */
void fatal_start(void)
{
    if (match.mpi.Comm_create_errhandler(on_chosen, &chosen) != MPI_SUCCESS ||
        match.mpi.Comm_create_errhandler(open_mpi ? on_chosen : on_inborn, &inborn) != MPI_SUCCESS)
        return;
    replace(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL, inborn);
    replace(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL, inborn);
}

static void restore(const strata_comm_t *comm, void *own)
{
    replace(comm->handle, *(MPI_Errhandler *)own, MPI_ERRORS_ARE_FATAL);
}

static void retire(MPI_Errhandler *stand_in)
{
    MPI_Errhandler own = *stand_in;
    if (own == MPI_ERRHANDLER_NULL)
        return;
    *stand_in = MPI_ERRHANDLER_NULL;
    check.comms->each(restore, &own);
    match.mpi.Errhandler_free(&own);
}

void fatal_stop(void)
{
    retire(&inborn);
    retire(&chosen);
}

static int set_hook(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    MPI_Comm comm = ARGUMENT(call, 0, MPI_Comm);
    MPI_Errhandler handler = ARGUMENT(call, 1, MPI_Errhandler);
    if (error != MPI_SUCCESS || chosen == MPI_ERRHANDLER_NULL)
        return error;
    if (comm == MPI_COMM_WORLD)
        of_world = handler;
    if (handler == MPI_ERRORS_ARE_FATAL)
        replace(comm, MPI_ERRORS_ARE_FATAL, chosen);
    return error;
}

/* Open MPI counts references to predefined handlers too, so it must hand that one out itself. */
static int get_hook(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    MPI_Comm comm = ARGUMENT(call, 0, MPI_Comm);
    MPI_Errhandler *handler = ARGUMENT(call, 1, MPI_Errhandler *);
    if (error != MPI_SUCCESS || handler == NULL || *handler == MPI_ERRHANDLER_NULL ||
        (*handler != inborn && *handler != chosen))
        return error;
    static atomic_flag lock = ATOMIC_FLAG_INIT;
    MPI_Errhandler stand_in = *handler;
    lock_take(&lock);
    match.mpi.Errhandler_free(handler);
    match.mpi.Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    error = match.mpi.Comm_get_errhandler(comm, handler);
    match.mpi.Comm_set_errhandler(comm, stand_in);
    lock_give(&lock);
    return error;
}

/* It may come from an error handler of the program's. */
static int abort_hook(strata_call_t *call, const strata_link_t *next)
{
    if (!handlers_are_locked() || !call_is_nested())
        last_words(MPI_SUCCESS);
    return strata_call_proceed(call, next);
}

static inline int proceed_with_error(strata_call_t *call, const strata_link_t *next)
{
    if (!handlers_swallow)
        return strata_call_proceed(call, next);
    swallowed = MPI_SUCCESS;
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS)
        error = swallowed;
    swallowed = MPI_SUCCESS;
    return error;
}

static int deferring_hook(strata_call_t *call, const strata_link_t *next)
{
    if (!handlers_are_locked())
        return proceed_with_error(call, next);
    bool was_allowed = deferred.allowed;
    deferred.allowed = true;
    int error = proceed_with_error(call, next);
    deferred.allowed = was_allowed;
    if (strata_unlikely(deferred.error != MPI_SUCCESS)) {
        last_words(deferred.error);
        raise_fatal(deferred.comm, deferred.error);
    }
    return error;
}

strata_call_hook_t fatal_hook_for(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_ABORT)
        return abort_hook;
    if (strcmp(function->parameters, "ce") == 0)
        return set_hook;
    if (strcmp(function->parameters, "cE") == 0)
        return get_hook;
    return open_mpi || function->kind == STRATA_KIND_PCONTROL ? NULL : deferring_hook;
}
