/* A treap by first address. Bounds prune it for separate buffers, and periods for interleaved ones
 * such as the columns of a matrix. */
#include "claims.h"

static uint64_t priority_of(const claim_t *claim)
{
    uint64_t hash = (uintptr_t)claim * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
}

static bool precedes(const claim_t *a, const claim_t *b)
{
    return a->region.low != b->region.low ? a->region.low < b->region.low
                                          : (uintptr_t)a < (uintptr_t)b;
}

static void absorb(claim_t *claim, const claim_t *child)
{
    if (child == NULL)
        return;
    if (child->lowest < claim->lowest)
        claim->lowest = child->lowest;
    if (child->highest > claim->highest)
        claim->highest = child->highest;
    if (child->first_end > claim->first_end)
        claim->first_end = child->first_end;
    if (child->shared_period != claim->shared_period)
        claim->shared_period = 0;
}

static claim_t *refreshed(claim_t *claim)
{
    claim->lowest = claim->region.low;
    claim->highest = claim->region.high;
    claim->first_end = claim->region.low + claim->width;
    claim->shared_period = claim->period;
    absorb(claim, claim->left);
    absorb(claim, claim->right);
    return claim;
}

static void split(claim_t *tree, const claim_t *at, claim_t **before, claim_t **after)
{
    if (tree == NULL) {
        *before = *after = NULL;
    } else if (precedes(tree, at)) {
        split(tree->right, at, &tree->right, after);
        *before = refreshed(tree);
    } else {
        split(tree->left, at, before, &tree->left);
        *after = refreshed(tree);
    }
}

static claim_t *joined(claim_t *before, claim_t *after)
{
    if (before == NULL || after == NULL)
        return before != NULL ? before : after;
    if (priority_of(before) > priority_of(after)) {
        before->right = joined(before->right, after);
        return refreshed(before);
    }
    after->left = joined(before, after->left);
    return refreshed(after);
}

void claims_insert(claim_t **root, claim_t *claim)
{
    claim_t *top = *root;
    if (top == NULL || priority_of(claim) > priority_of(top)) {
        split(top, claim, &claim->left, &claim->right);
        *root = refreshed(claim);
        return;
    }
    claims_insert(precedes(claim, top) ? &top->left : &top->right, claim);
    refreshed(top);
}

void claims_remove(claim_t **root, claim_t *claim)
{
    claim_t *top = *root;
    if (top == claim) {
        *root = joined(claim->left, claim->right);
    } else if (top != NULL) {
        claims_remove(precedes(claim, top) ? &top->left : &top->right, claim);
        refreshed(top);
    }
}

/* Whether `wanted` falls between pieces like the one from `low` to `end`, `period` apart. */
static bool falls_between(const claim_t *wanted, uintptr_t low, uintptr_t end, uintptr_t period)
{
    if (period == 0)
        return false;
    const region_t *region = &wanted->region;
    uintptr_t width = wanted->period == period ? wanted->width : region->high - region->low;
    uintptr_t phase = (region->low % period + period - low % period) % period;
    return phase >= end - low && width <= period - phase;
}

claim_t *claims_find(claim_t *root, claim_t *wanted, bool (*counts)(const claim_t *))
{
    if (root == NULL || root->highest <= wanted->region.low ||
        root->lowest >= wanted->region.high ||
        falls_between(wanted, root->lowest, root->first_end, root->shared_period))
        return NULL;
    if (!falls_between(wanted, root->region.low, root->region.low + root->width, root->period) &&
        regions_meet(&root->region, &wanted->region) && counts(root))
        return root;
    claim_t *found = claims_find(root->left, wanted, counts);
    return found != NULL ? found : claims_find(root->right, wanted, counts);
}
