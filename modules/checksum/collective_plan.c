/* Makes a call's plan: its blocks, the accord of its arguments, and the slices of a reduction. */
#include "collective_plan.h"

#include "checksum.h"

#include <strata/hash.h>
#include <sys/param.h>

static pattern_t pattern_of(const strata_signature_t *function)
{
    if (function->kind >= STRATA_KIND_REDUCE)
        return PATTERN_REDUCTION;
    bool shared = function->kind == STRATA_KIND_BCAST || function->kind == STRATA_KIND_ALLGATHER;
    return shared && !(function->traits & STRATA_TRAIT_NEIGHBOR) ? PATTERN_SHARED
                                                                 : PATTERN_PAIRWISE;
}

static bool has_counts(const strata_signature_t *function)
{
    return function->places[STRATA_ROLE_SEND_COUNTS] ||
           function->places[STRATA_ROLE_RECEIVE_COUNTS];
}

/* Equal for functions that may meet in one collective. */
static uint64_t family_of(const strata_signature_t *function)
{
    return (uint64_t)function->kind << 8 | function->mode << 4 |
           (function->traits & STRATA_TRAIT_NEIGHBOR ? 4 : 0) | (has_counts(function) ? 2 : 0) |
           (function->places[STRATA_ROLE_SEND_TYPES] != 0);
}

static uint64_t flow(int from, int to, const block_t *block)
{
    return strata_mix(strata_mix((uint64_t)from << 32 | (uint32_t)to, (uint64_t)block->edge),
                      (uint64_t)block_bytes(block));
}

/* Only sizes are compared. With equal sizes the bytes must arrive, whatever their types. */
static void balance_movement(plan_t *plan)
{
    const strata_comm_t *comm = plan->comm;
    int self = strata_members_world_rank(comm->local, comm->rank);
    bool shared = plan->pattern == PATTERN_SHARED;
    for (int i = 0; i < plan->sends.count; i++) {
        const block_t *block = &plan->sends.items[i];
        plan->accord.balance += shared
                                    ? (uint64_t)comm->peers->size * flow(self, -1, block)
                                    : flow(self, strata_comm_world_rank(comm, block->peer), block);
    }
    for (int i = 0; i < plan->receives.count; i++) {
        const block_t *block = &plan->receives.items[i];
        plan->accord.balance -=
            flow(strata_comm_world_rank(comm, block->peer), shared ? -1 : self, block);
    }
}

/* The bystanders of an MPI_Reduce between groups know no argument, so it needs the balance. */
static void balance_reduce(plan_t *plan, uint64_t arguments)
{
    const strata_comm_t *comm = plan->comm;
    if (plan->sends.count > 0)
        plan->accord.balance +=
            strata_mix(arguments, (uint64_t)strata_comm_world_rank(comm, plan->root));
    if (plan->receives.count > 0)
        plan->accord.balance -=
            (uint64_t)comm->peers->size *
            strata_mix(arguments, (uint64_t)strata_members_world_rank(comm->local, comm->rank));
}

/* The portions must be the same within each group, which the balance can say too. */
static void balance_portions(plan_t *plan, const strata_buffer_t *send)
{
    uint64_t portions = (uint64_t)plan->group->side;
    for (int rank = 0; rank < plan->comm->size; rank++)
        portions = strata_mix(portions, (uint64_t)strata_block_count(send, rank));
    plan->accord.balance +=
        plan->comm->rank > 0 ? portions : portions * (1 - (uint64_t)plan->comm->size);
}

/* The checked part of what these ranks receive of an MPI_Reduce_scatter. */
static slice_t portion_of(const plan_t *plan, const strata_buffer_t *send, span_t ranks)
{
    size_t first = 0, end = 0,
           per_item = plan->reduction.elements / (size_t)plan->sends.items->count;
    for (int rank = 0; rank < ranks.end; rank++) {
        first = rank == ranks.first ? end : first;
        end += (size_t)strata_block_count(send, rank) * per_item;
    }
    first = MIN(first, plan->whole.count);
    return (slice_t){first, MIN(end, plan->whole.count) - first};
}

static void cut_slices(plan_t *plan, const strata_buffer_t *send)
{
    const strata_comm_t *comm = plan->comm;
    strata_kind_t kind = plan->function->kind;
    span_t all = span_of(comm->local), below = plan->group->below;
    plan->own = plan->receives.count > 0 ? plan->whole : (slice_t){0};
    if (kind == STRATA_KIND_REDUCE || plan->whole.count == 0)
        return;
    for (int i = 0; i < FAN; i++) {
        plan->children[i] = plan->whole;
        if (kind < STRATA_KIND_SCAN || i > plan->group->seat)
            plan->tops[i] = plan->whole;
    }
    if (kind != STRATA_KIND_REDUCE_SCATTER)
        return;
    plan->own = portion_of(plan, send, (span_t){comm->rank, comm->rank + 1});
    for (int i = 0; i < span_parts(below); i++)
        plan->children[i] = portion_of(plan, send, span_part(below, i));
    for (int i = 0; i < span_parts(all) && !comm->inter; i++)
        plan->tops[i] = portion_of(plan, send, span_part(all, i));
}

static void plan_reduction(plan_t *plan, const strata_description_t *description)
{
    if (plan->sends.count + plan->receives.count == 0)
        return;
    const block_t *vector = plan->sends.count > 0 ? plan->sends.items : plan->receives.items;
    reduction_call_t *reduction = &plan->reduction;
    bool folds = MAX(plan->comm->size, plan->comm->peers->size) > FAN;
    plan->whole.count =
        reduction_call_read(description->op, vector->type, vector->count, folds, reduction);
    plan->partly = plan->whole.count < reduction->elements;
    cut_slices(plan, &description->send);

    uint64_t arguments =
        strata_mix(strata_mix(reduction->kind, plan->whole.count), (uint64_t)block_bytes(vector));
    if (plan->function->kind == STRATA_KIND_REDUCE)
        balance_reduce(plan, arguments);
    else
        plan->accord.agreed = strata_mix(plan->accord.agreed, arguments);
    if (plan->function->kind == STRATA_KIND_REDUCE_SCATTER)
        balance_portions(plan, &description->send);
}

static void drop_blocks(blocks_t *blocks)
{
    for (int i = 0; i < blocks->count; i++)
        if (blocks->items[i].type != NULL && !blocks->items[i].type->predefined)
            checksum.datatypes->release(blocks->items[i].type);
    blocks->count = 0;
}

static bool synchronizes(const plan_t *plan)
{
    const strata_signature_t *function = plan->function;
    return function->places[STRATA_ROLE_ROOT] == 0 && function->kind < STRATA_KIND_SCAN &&
           !(function->traits & STRATA_TRAIT_NEIGHBOR) && !has_counts(function) &&
           !plan->comm->inter && plan->receives.count > 0 && plan->receives.items->type != NULL;
}

/* The most blocks that one side can have. */
static size_t most_blocks(const strata_signature_t *function,
                          const strata_description_t *description)
{
    const strata_comm_t *comm = description->communicator;
    if (function->traits & STRATA_TRAIT_NEIGHBOR)
        return (size_t)MAX(comm->source_count, comm->destination_count);
    bool leaf = function->places[STRATA_ROLE_ROOT] != 0 &&
                description->root != (comm->inter ? MPI_ROOT : comm->rank);
    bool single =
        leaf || function->kind == STRATA_KIND_BCAST || function->kind >= STRATA_KIND_REDUCE;
    return single ? 1 : (size_t)comm->peers->size;
}

plan_t *plan_new(const strata_signature_t *function, const strata_description_t *description,
                 group_t *group)
{
    size_t blocks = most_blocks(function, description);
    plan_t *plan = pool_take(sizeof(*plan) + 2 * blocks * sizeof(block_t));
    if (plan == NULL)
        return NULL;
    *plan = (plan_t){.holders = 1,
                     .function = function,
                     .site = checksum.callsites->current(),
                     .comm = description->communicator,
                     .group = group,
                     .pattern = pattern_of(function),
                     .root = description->root,
                     .accord.agreed = family_of(function),
                     .sends.items = (block_t *)(plan + 1),
                     .receives.items = (block_t *)(plan + 1) + blocks};
    checksum.comms->hold(plan->comm);
    if (!plan_list_blocks(plan, description)) {
        drop_blocks(&plan->sends);
        drop_blocks(&plan->receives);
        plan->accord.flags = ACCORD_VOID;
    } else if (plan->pattern == PATTERN_REDUCTION) {
        plan_reduction(plan, description);
    } else {
        balance_movement(plan);
    }
    plan->synchronizes = synchronizes(plan);
    return plan;
}

void plan_release(plan_t *plan)
{
    if (plan == NULL || atomic_fetch_sub(&plan->holders, 1) > 1)
        return;
    drop_blocks(&plan->sends);
    drop_blocks(&plan->receives);
    checksum.comms->release(plan->comm);
    pool_give(plan);
}
