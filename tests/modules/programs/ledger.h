/* Lets a program say what its profile must hold. CALL(BYTES, MPI_X(...)) makes the call, and adds
 * the line "MPI_X LINE BYTES" to the file ledger.PID. */
#ifndef TESTS_LEDGER_H
#define TESTS_LEDGER_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
/* In two parts, since in a macro with arguments Clang's __LINE__ is that of the last one. */
#define CALL (ledger_add(__LINE__, CALL_ARGUMENTS
#define CALL_ARGUMENTS(bytes, call) #call, (long long)(bytes)), call)
#define REQUIRE(condition) ledger_require(condition, #condition, __LINE__)

/* The first call must come before there are threads. */
static void ledger_add(int line, const char *call, long long bytes)
{
    static FILE *file;
    if (file == NULL) {
        char name[32];
        snprintf(name, sizeof(name), "ledger.%d", (int)getpid());
        file = fopen(name, "w");
    }
    if (file == NULL)
        abort();
    fprintf(file, "%.*s %d %lld\n", (int)strcspn(call, "("), call, line, bytes);
}

static inline void ledger_require(int holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: not true: %s\n", line, condition);
        exit(1);
    }
}

#endif
