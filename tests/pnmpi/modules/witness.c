/* Adds its argument `name` to the program's line for each call that it sees. With -DTRACKED it
 * registers a service too, and with -DUNPATCHED it calls PMPI_X. */
#include <pnmpi/hooks.h>
#include <pnmpimod.h>
#include <stdarg.h>
#include <stdio.h>

#ifdef UNPATCHED
#define NEXT(function) P##function
#else
#define NEXT(function) X##function
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define WITNESS(result, function, parameters, arguments)                                           \
    result function parameters                                                                     \
    {                                                                                              \
        const char *name = PNMPI_Service_GetArgumentSelf("name");                                  \
        printf(" %s", name);                                                                       \
        result value = NEXT(function) arguments;                                                   \
        if (PNMPI_Service_GetArgumentSelf("name") != name)                                         \
            printf(" (%s lost its position)", name);                                               \
        return value;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WITNESS(int, MPI_Init, (int *argc, char ***argv), (argc, argv))
WITNESS(int, MPI_Init_thread, (int *argc, char ***argv, int level, int *provided),
        (argc, argv, level, provided))
WITNESS(int, MPI_Finalize, (void), ())
WITNESS(double, MPI_Wtick, (void), ())
WITNESS(int, MPI_Barrier, (MPI_Comm comm), (comm))
WITNESS(int, MPI_Send,
        (PNMPI_CONST void *data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm),
        (data, n, type, to, tag, comm))
WITNESS(int, MPI_Recv,
        (void *data, int n, MPI_Datatype type, int from, int tag, MPI_Comm comm,
         MPI_Status *status),
        (data, n, type, from, tag, comm, status))
WITNESS(int, MPI_Sendrecv,
        (PNMPI_CONST void *out, int n, MPI_Datatype type, int to, int tag, void *in, int m,
         MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status *status),
        (out, n, type, to, tag, in, m, in_type, from, in_tag, comm, status))

int MPI_Pcontrol(const int level, ...)
{
    double sum = 0;
    va_list arguments;
    va_start(arguments, level);
    for (int i = 0; i < 10; i++) {
        sum += va_arg(arguments, int);
        sum += va_arg(arguments, double);
    }
    va_end(arguments);
    printf(" %s=%g", PNMPI_Service_GetArgumentSelf("name"), sum);
    return MPI_SUCCESS;
}

#ifdef TRACKED
void PNMPI_RegistrationPoint(void)
{
    PNMPI_Service_RegisterService(&(PNMPI_Service_descriptor_t){.name = "unused"});
}
#endif
