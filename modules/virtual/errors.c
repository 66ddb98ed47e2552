/* The world's error handler. The program's own sits on the real world, where errors that have no
 * communicator are raised too. The virtual world hands its errors over, so that the library calls
 * that handler with MPI_COMM_WORLD, in whatever language it was written. */
#include "virtual.h"

#include <stdatomic.h>

static MPI_Errhandler relay;
static atomic_bool relayed; /* ever */

static void hand_over(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    LIBRARY(Comm_call_errhandler)(MPI_COMM_WORLD, *code);
}

int errors_start(void)
{
    return LIBRARY(Comm_create_errhandler)(hand_over, &relay);
}

void errors_end(void)
{
    relayed = false;
    LIBRARY(Errhandler_free)(&relay);
}

static bool is_predefined(MPI_Errhandler handler)
{
#ifdef MPI_ERRORS_ABORT
    if (handler == MPI_ERRORS_ABORT)
        return true;
#endif
    return handler == MPI_ERRORS_ARE_FATAL || handler == MPI_ERRORS_RETURN;
}

int errors_handler_set(MPI_Errhandler handler)
{
    if (virtual_world == MPI_COMM_WORLD)
        return MPI_SUCCESS;
    if (!is_predefined(handler)) {
        handler = relay;
        relayed = true;
    }
    return LIBRARY(Comm_set_errhandler)(virtual_world, handler);
}

void errors_inherited(MPI_Comm comm)
{
    MPI_Errhandler handler;
    if (!relayed || comm == MPI_COMM_NULL ||
        LIBRARY(Comm_get_errhandler)(comm, &handler) != MPI_SUCCESS)
        return;
    bool wrong = handler == relay;
    LIBRARY(Errhandler_free)(&handler);
    if (wrong && LIBRARY(Comm_get_errhandler)(MPI_COMM_WORLD, &handler) == MPI_SUCCESS) {
        LIBRARY(Comm_set_errhandler)(comm, handler);
        LIBRARY(Errhandler_free)(&handler);
    }
}
