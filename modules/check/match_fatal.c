/* Stands in for MPI_ERRORS_ARE_FATAL, to write what is known before the library ends the job. The
 * program sees the handler that it expects, and the job then ends as it would have. */
#include "match_inbox.h"
#include "match_meeting.h"
#include "modules/operations/lock.h"

#include <stdarg.h>
#include <string.h>

static MPI_Errhandler stand_in = MPI_ERRHANDLER_NULL;

static void last_words(int class)
{
    if (!match_enter_soon())
        return;
    bool truncated = class == MPI_ERR_TRUNCATE || class == MPI_ERR_IN_STATUS;
    if (!inbox_last_words(truncated))
        meetings_last_words(class != MPI_SUCCESS);
    match_leave();
}

#ifdef OPEN_MPI
/* It names the function that failed, which Open MPI passes as one more argument. */
extern void ompi_mpi_errors_are_fatal_comm_handler(MPI_Comm *, int *, ...) __attribute__((weak));
#endif

static void on_error(MPI_Comm *comm, int *error, ...)
{
    int class = MPI_ERR_UNKNOWN;
    match.mpi.Error_class(*error, &class);
    last_words(class);
#ifdef OPEN_MPI
    va_list arguments;
    va_start(arguments, error);
    const char *function = va_arg(arguments, const char *);
    va_end(arguments);
    if (ompi_mpi_errors_are_fatal_comm_handler != NULL)
        ompi_mpi_errors_are_fatal_comm_handler(comm, error, function, NULL);
#endif
    /* The program may have freed the communicator of a request. */
    MPI_Comm victim = check.comms->find(*comm) != NULL ? *comm : MPI_COMM_WORLD;
    match.mpi.Comm_set_errhandler(victim, MPI_ERRORS_ARE_FATAL);
    match.mpi.Comm_call_errhandler(victim, *error);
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
    if (match.mpi.Comm_create_errhandler(on_error, &stand_in) != MPI_SUCCESS)
        return;
    replace(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL, stand_in);
    replace(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL, stand_in);
}

static void restore(const strata_comm_t *comm, void *own)
{
    replace(comm->handle, *(MPI_Errhandler *)own, MPI_ERRORS_ARE_FATAL);
}

void fatal_stop(void)
{
    MPI_Errhandler own = stand_in;
    if (own == MPI_ERRHANDLER_NULL)
        return;
    stand_in = MPI_ERRHANDLER_NULL;
    check.comms->each(restore, &own);
    match.mpi.Errhandler_free(&own);
}

static int set_hook(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS && stand_in != MPI_ERRHANDLER_NULL &&
        STRATA_ARGUMENT_AS(MPI_Errhandler, call->arguments[1]) == MPI_ERRORS_ARE_FATAL)
        replace(STRATA_ARGUMENT_AS(MPI_Comm, call->arguments[0]), MPI_ERRORS_ARE_FATAL, stand_in);
    return error;
}

/* Open MPI counts references to predefined handlers too, so it must hand that one out itself. */
static int get_hook(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    MPI_Comm comm = STRATA_ARGUMENT_AS(MPI_Comm, call->arguments[0]);
    MPI_Errhandler *handler = STRATA_ARGUMENT_AS(MPI_Errhandler *, call->arguments[1]);
    if (error != MPI_SUCCESS || handler == NULL || stand_in == MPI_ERRHANDLER_NULL ||
        *handler != stand_in)
        return error;
    static atomic_flag lock = ATOMIC_FLAG_INIT;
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
    last_words(MPI_SUCCESS);
    return strata_call_proceed(call, next);
}

strata_call_hook_t fatal_hook_for(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_ABORT)
        return abort_hook;
    if (strcmp(function->parameters, "ce") == 0)
        return set_hook;
    return strcmp(function->parameters, "cE") == 0 ? get_hook : NULL;
}
