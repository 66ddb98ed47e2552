/* An assertion for MPI programs, which ends the process with the line that failed. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check_that(condition, #condition, __LINE__)

static inline void check_that(int holds, const char *text, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: failed: %s\n", line, text);
        _Exit(1);
    }
}

#endif
