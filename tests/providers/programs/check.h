/* What the test programs and modules share: an assertion that ends the job, and seeded chance. */
#ifndef PROVIDERS_CHECK_H
#define PROVIDERS_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

/* From `low` to `high`, both included. */
static inline int between(uint64_t *state, int low, int high)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (int)((*state >> 33) % (uint64_t)(high - low + 1));
}

#endif
