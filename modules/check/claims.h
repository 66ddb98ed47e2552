/* The regions that pending operations have claimed, in a tree that finds those a new one meets. The
 * caller keeps threads apart. */
#ifndef CHECK_CLAIMS_H
#define CHECK_CLAIMS_H

#include "region.h"

#pragma GCC visibility push(hidden)

typedef struct claim {
    region_t region;
    const strata_operation_t *operation;
    uintptr_t period, width; /* see region_period */

    struct claim *left, *right;

    /* Of the subtree. If all of it has one period, it lies within pieces that are `shared_period`
     * apart, of which the first is from `lowest` to `first_end`. */
    uintptr_t lowest, highest, first_end, shared_period;
} claim_t;

void claims_insert(claim_t **root, claim_t *claim);
void claims_remove(claim_t **root, claim_t *claim);

/* A claim that meets `wanted` and that `counts` accepts, or NULL. */
claim_t *claims_find(claim_t *root, claim_t *wanted, bool (*counts)(const claim_t *));

#pragma GCC visibility pop

#endif
