/* Sets of ranks, held as ranges. */
#ifndef TOOL_REPORT_BASE_RANKS_H
#define TOOL_REPORT_BASE_RANKS_H

#include "tool/report/base/pool.h"

/* It sorts after every rank, and no set holds it. */
#define RANK_UNKNOWN UINT32_MAX

typedef struct rank_range {
    uint32_t first;
    uint32_t last;
} rank_range_t;

/* Ascending ranges that do not touch. All zero is the empty set. */
typedef struct ranks {
    rank_range_t *ranges;
    size_t count;
} ranks_t;

void ranks_add(ranks_t *set, uint32_t rank);
void ranks_merge(ranks_t *into, const ranks_t *from);
void ranks_free(ranks_t *set);

/* For ranks that come in no order, where each ranks_add could move the whole set. After any number
 * of the first two, the set is fit only for the third, which makes it a set again. */
void ranks_pile(ranks_t *pile, rank_range_t range);
void ranks_pile_all(ranks_t *pile, const ranks_t *from);
void ranks_sort(ranks_t *pile);

bool ranks_contain(const ranks_t *set, uint32_t rank);
bool ranks_overlap(const ranks_t *a, const ranks_t *b);
uint64_t ranks_size(const ranks_t *set);

/* RANK_UNKNOWN for the empty set. */
uint32_t ranks_first(const ranks_t *set);

/* The rank after one of the set, which lies in the range with this index; or RANK_UNKNOWN. */
static inline uint32_t ranks_after(const ranks_t *set, uint32_t rank, uint32_t *range)
{
    if (*range < set->count && rank < set->ranges[*range].last)
        return rank + 1;
    return ++*range < set->count ? set->ranges[*range].first : RANK_UNKNOWN;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `rank` */
#define RANKS_EACH(rank, set)                                                                      \
    for (uint32_t rank = ranks_first(set), rank##_range = 0; rank != RANK_UNKNOWN;                 \
         rank = ranks_after(set, rank, &rank##_range))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The ranks below `size` that are not in the set. */
ranks_t ranks_complement(const ranks_t *set, uint32_t size);

/* The ranks of `set` that are in `other`, and those that are not. The caller frees them. */
ranks_t ranks_within(const ranks_t *set, const ranks_t *other);
ranks_t ranks_outside(const ranks_t *set, const ranks_t *other);

/* "0-2,4-7", whole. The caller frees it. */
char *ranks_text(const ranks_t *set);

/* For a sentence: "rank 3", "ranks 0-2,4", "500 ranks (0,2,4,...)". */
const char *ranks_phrase(const ranks_t *set, pool_t *pool);

#endif
