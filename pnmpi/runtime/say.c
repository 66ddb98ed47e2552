/* Prints debug output, warnings and errors. */
#include "pnmpi/runtime/say.h"

#include "pnmpi/runtime/entries.h"
#include "record/drain.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/module.h>

enum {
    MPICH_WORLD = 0x44000000,
    EVERY_RANK = -1,
    NO_RANK = -2,
};

extern STRATA_API __attribute__((weak)) char ompi_mpi_comm_world[];

static long levels;
static long debug_rank = EVERY_RANK;
static bool started;

static void read_variables(void)
{
    const char *level = getenv("PNMPI_DBGLEVEL");
    const char *node = getenv("PNMPI_DBGNODE");
    char *end;
    levels = level != NULL ? strtol(level, NULL, 10) : 0;
    if (node == NULL || node[0] == '\0')
        return;
    debug_rank = strtol(node, &end, 10);
    if (debug_rank < 0 || *end != '\0')
        debug_rank = NO_RANK;
}

bool say_debugs(PNMPI_debug_level_t level)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_variables);
    return (levels & (long)level) != 0 &&
           (!started || debug_rank == EVERY_RANK || debug_rank == strata_world_rank());
}

void say_open(void)
{
    say_debugs(PNMPI_DEBUG_INIT);
    if (debug_rank != NO_RANK)
        return;
    say_warning("PNMPI_DBGNODE must be a rank, from 0, and not '%s'.\n", getenv("PNMPI_DBGNODE"));
    exit(EXIT_FAILURE);
}

void say_start(void)
{
    started = true;
}

/* In one write, so that the messages of several ranks do not mix. */
static void say(FILE *stream, const char *lead, const char *format, va_list arguments)
{
    int error = errno;
    char rank[32] = "";
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    if (started && strata_world_size() > 1)
        snprintf(rank, sizeof(rank), "%*d: ", snprintf(NULL, 0, "%d", strata_world_size() - 1),
                 strata_world_rank());
    fprintf(stream, "%s%s%s", rank, lead, text != NULL ? text : format);
    fflush(stream);
    free(text);
    errno = error;
}

void pnmpi_say_debug(PNMPI_debug_level_t level, const char *format, va_list arguments)
{
    if (say_debugs(level))
        say(stdout, "", format, arguments);
}

void pnmpi_say_warning(const char *format, va_list arguments)
{
    say(stderr, "", format, arguments);
}

void say_if(PNMPI_debug_level_t level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pnmpi_say_debug(level, format, arguments);
    va_end(arguments);
}

void say_always(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pnmpi_say_warning(format, arguments);
    va_end(arguments);
}

static bool library_says(int function)
{
    int flag = 0;
    ((int (*)(int *))entries_end_of(0)[function])(&flag);
    return flag != 0;
}

void pnmpi_say_error(const char *prefix, const char *function, int line, const char *format,
                     va_list arguments)
{
    char lead[512];
    snprintf(lead, sizeof(lead), "[%s] %s:%d: ", prefix, function, line);
    say(stderr, lead, format, arguments);
    fflush(stdout);
    if (started && library_says(FUNCTION_MPI_Initialized) &&
        !library_says(FUNCTION_MPI_Finalized)) {
        drain_stderr();
        ((int (*)(word_t, int))entries_end_of(0)[FUNCTION_MPI_Abort])(
            ompi_mpi_comm_world != NULL ? (word_t)ompi_mpi_comm_world : MPICH_WORLD, 1);
    }
    exit(EXIT_FAILURE);
}
