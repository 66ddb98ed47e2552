/* What one collective call asks of this rank, read before the library has judged its arguments. It
 * depends on none of the program's arrays or handles afterwards. */
#ifndef CHECKSUM_COLLECTIVE_PLAN_H
#define CHECKSUM_COLLECTIVE_PLAN_H

#include "collective_group.h"
#include "collective_parcel.h"
#include "reduction_call.h"

#include <stdatomic.h>
#include <strata/checksum.h>
#include <strata/hash.h>

typedef enum pattern {
    PATTERN_SHARED,   /* all receivers get the same blocks, whose digests take the tree */
    PATTERN_PAIRWISE, /* each block has one receiver, to which its digest goes directly */
    PATTERN_REDUCTION,
} pattern_t;

typedef strata_block_t block_t;

typedef struct blocks {
    block_t *items;
    int count;
} blocks_t;

/* Elements of a reduction. */
typedef struct slice {
    size_t first, count;
} slice_t;

typedef struct plan {
    atomic_int holders;
    const strata_signature_t *function;
    const strata_site_t *site;
    const strata_comm_t *comm;
    group_t *group;
    pattern_t pattern;
    int root;
    bool in_place;
    bool synchronizes; /* no rank can finish before all have begun */
    check_key_t key;
    accord_t accord; /* if it is void, there are no blocks */
    blocks_t sends, receives;

    /* Of a reduction. The slices are empty if there is no arithmetic for it. */
    reduction_call_t reduction;
    slice_t whole, own, tops[FAN], children[FAN]; /* all that is checked, and who needs what */
    bool partly;                                  /* the vector is longer than `whole` */
} plan_t;

static inline MPI_Count block_bytes(const block_t *block)
{
    return block->type != NULL ? block->count * block->type->size : 0;
}

/* Names one collective in findings. */
static inline uint64_t check_cause(check_key_t key)
{
    return key.comm != 0 ? strata_mix(strata_mix(key.comm, key.number), key.round) | 1 : 0;
}

/* As an examiner sees it. */
static inline strata_collective_t plan_collective(const plan_t *plan, check_key_t key)
{
    return (strata_collective_t){.function = plan->function,
                                 .comm = plan->comm,
                                 .cause = check_cause(key),
                                 .root = plan->root,
                                 .in_place = plan->in_place,
                                 .reduces = plan->pattern == PATTERN_REDUCTION,
                                 .sends = plan->sends.items,
                                 .receives = plan->receives.items,
                                 .send_count = plan->sends.count,
                                 .receive_count = plan->receives.count};
}

/* Safe whatever the unresolved description holds. NULL without memory. */
plan_t *plan_new(const strata_signature_t *function, const strata_description_t *description,
                 group_t *group);

void plan_release(plan_t *plan);

/* For plan_new: lists and holds the blocks. False if the library should refuse them, or if they
 * cannot be walked. */
bool plan_list_blocks(plan_t *plan, const strata_description_t *description);

#endif
