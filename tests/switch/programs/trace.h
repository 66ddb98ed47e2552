/* Collects what witness.c reports on this thread, for a program that is linked with -rdynamic. */
#ifndef TESTS_TRACE_H
#define TESTS_TRACE_H

#include "check.h"

#include <fnmatch.h>
#include <mpi.h>
#include <string.h>

/* gcc takes MPICH's MPI_STATUSES_IGNORE for an array of no elements. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

static _Thread_local char trace[4096];

void trace_note(const char *stack, const char *call,
                int done) /* NOLINT(misc-definitions-in-headers) */
{
    size_t used = strlen(trace);
    snprintf(trace + used, sizeof(trace) - used, done < 0 ? "%s%s:%s" : "%s%s:%s=%d",
             used > 0 ? " " : "", stack, call, done);
}

/* The calls since the last check match this pattern. With BARE set the program runs with no tool,
 * which shows that its other checks hold for the library itself. */
#define SEEN(expected) trace_check(expected, __LINE__)

static inline void trace_check(const char *expected, int line)
{
    int as_expected = getenv("BARE") != NULL || fnmatch(expected, trace, 0) == 0;
    if (!as_expected)
        fprintf(stderr, "seen: %s\n", trace);
    check_that(as_expected, expected, line);
    trace[0] = '\0';
}

static inline void trace_clear(void)
{
    trace[0] = '\0';
}

static inline MPI_Comm named_copy(MPI_Comm parent, const char *name)
{
    MPI_Comm comm;
    MPI_Comm_dup(parent, &comm);
    MPI_Comm_set_name(comm, name);
    return comm;
}

static inline int class_of(int error)
{
    MPI_Error_class(error, &error);
    return error;
}

#endif
