/* Runs the function that the first argument names, between MPI_Init and MPI_Finalize. */
#ifndef TESTS_HANG_CASES_H
#define TESTS_HANG_CASES_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case_t;

static int rank, size, value, other;

static int run_case(int argc, char **argv, const test_case_t *cases)
{
    int level;
    MPI_Init_thread(&argc, &argv, strstr(argv[1], "thread") ? MPI_THREAD_MULTIPLE : 0, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    while (cases->name != NULL && strcmp(cases->name, argv[1]) != 0)
        cases++;
    if (cases->name == NULL)
        MPI_Abort(WORLD, 2);
    else
        cases->run();
    MPI_Finalize(); /* finalize */
    return 0;
}

#endif
