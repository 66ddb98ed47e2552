/* Makes, combines and compares digests and operands. */
#include "collective_evidence.h"

#include "checksum.h"
#include "collective_report.h"
#include "hash.h"

#include <stdlib.h>
#include <strata/hash.h>
#include <string.h>

static size_t note_size(const block_t *block, bool sent)
{
    return checksum.examiner != NULL ? checksum.examiner->note_size(block, sent) : 0;
}

static void fill_digest(digest_t *digest, const block_t *block, bool sent)
{
    *digest = (digest_t){.padded = block->type->padded,
                         .derived = !block->type->predefined,
                         .gaps = !block->type->contiguous,
                         .note = note_size(block, sent)};
    digest->hash = checksum.examiner != NULL
                       ? checksum.examiner->note(block, sent, digest + 1)
                       : hash_data(block->type, block->address, block_bytes(block));
}

/* `sender` is the rank that all the digests name, or MPI_ANY_SOURCE for each block's peer. */
static parcel_t *digest_blocks(const plan_t *plan, blocks_t blocks, int sender)
{
    bool sent = sender != MPI_ANY_SOURCE;
    size_t bytes = 0;
    for (const block_t *block = blocks.items; block < blocks.items + blocks.count; block++)
        bytes += block->type != NULL ? sizeof(digest_t) + note_size(block, sent) : 0;
    parcel_t *parcel = parcel_new(bytes);
    if (parcel == NULL)
        return NULL;
    digest_t *digest = (digest_t *)parcel->data, *last = NULL;
    strata_shared_location_t where = strata_location_share(plan->site->location);
    for (const block_t *block = blocks.items; block < blocks.items + blocks.count; block++) {
        if (block->type == NULL)
            continue;
        /* A neighbourhood's allgather sends one block to all. */
        if (last != NULL && block->index == block[-1].index)
            memcpy(digest, last, digest_size(last));
        else
            fill_digest(digest, block, sent);
        digest->where = where;
        digest->rank = sent ? sender : block->peer;
        digest->edge = (uint32_t)block->edge & DIGEST_EDGES;
        last = digest;
        digest = (digest_t *)((char *)digest + digest_size(digest));
    }
    return parcel;
}

static parcel_t *pack_elements(const plan_t *plan, blocks_t blocks, size_t count)
{
    count = blocks.count > 0 ? count : 0;
    parcel_t *parcel = parcel_new(count * plan->reduction.arithmetic.element_size);
    if (parcel != NULL && count > 0)
        reduction_call_pack(&plan->reduction, blocks.items->type, blocks.items->address, count,
                            parcel->data);
    return parcel;
}

parcel_t *evidence_sent(const plan_t *plan)
{
    return plan->pattern == PATTERN_REDUCTION ? pack_elements(plan, plan->sends, plan->whole.count)
                                              : digest_blocks(plan, plan->sends, plan->comm->rank);
}

parcel_t *evidence_received(const plan_t *plan)
{
    return plan->pattern == PATTERN_REDUCTION ? pack_elements(plan, plan->receives, plan->own.count)
                                              : digest_blocks(plan, plan->receives, MPI_ANY_SOURCE);
}

uint64_t evidence_fingerprint(const plan_t *plan)
{
    uint64_t fingerprint = 0;
    for (int i = 0; i < plan->sends.count; i++) {
        const block_t *block = &plan->sends.items[i];
        if (i == 0 || block->index != block[-1].index)
            fingerprint =
                strata_mix(fingerprint, hash_data(block->type, block->address, block_bytes(block)));
    }
    return fingerprint;
}

bool evidence_unchanged(const plan_t *plan, const parcel_t *sent)
{
    parcel_t *now = evidence_sent(plan);
    bool same = now == NULL || memcmp(now->data, sent->data, sent->bytes) == 0;
    parcel_release(now);
    return same;
}

/* Sizes are checked because the senders' arguments may not match ours. */
static bool find_operands(const plan_t *plan, const inputs_t *inputs, slice_t slice,
                          operand_t *operands)
{
    const reduction_t *arithmetic = &plan->reduction.arithmetic;
    for (int i = 0; i < inputs->count; i++) {
        const parcel_t *parcel = inputs->items[i];
        size_t size = parcel->envelope.folded ? arithmetic->partial_size : arithmetic->element_size;
        size_t skipped = slice.first - parcel->envelope.first;
        if (slice.first < parcel->envelope.first || (skipped + slice.count) * size > parcel->bytes)
            return false;
        operands[i] = (operand_t){parcel->data + skipped * size, parcel->envelope.folded};
    }
    return inputs->count > 0;
}

static parcel_t *combine_operands(const plan_t *plan, const inputs_t *inputs, slice_t slice)
{
    const reduction_t *arithmetic = &plan->reduction.arithmetic;
    operand_t operands[MOST_INPUTS];
    if (slice.count == 0 || !find_operands(plan, inputs, slice, operands))
        return NULL;
    bool folded = inputs->count > 1 || operands[0].folded;
    parcel_t *parcel =
        parcel_new(slice.count * (folded ? arithmetic->partial_size : arithmetic->element_size));
    if (parcel == NULL)
        return NULL;
    parcel->envelope.first = slice.first;
    parcel->envelope.folded = folded;
    if (inputs->count > 1)
        reduction_fold(arithmetic, operands, (size_t)inputs->count, slice.count, parcel->data);
    else
        memcpy(parcel->data, operands[0].data, parcel->bytes);
    return parcel;
}

static parcel_t *join_digests(const inputs_t *inputs, const parcel_t *more)
{
    size_t bytes = 0;
    for (int i = 0; i < inputs->count; i++)
        bytes += inputs->items[i]->bytes;
    for (const parcel_t *part = more; part != NULL; part = part->next)
        bytes += part->bytes;
    parcel_t *parcel = parcel_new(bytes);
    if (parcel == NULL)
        return NULL;
    char *end = parcel->data;
    for (int i = 0; i < inputs->count; i++)
        end = mempcpy(end, inputs->items[i]->data, inputs->items[i]->bytes);
    for (const parcel_t *part = more; part != NULL; part = part->next)
        end = mempcpy(end, part->data, part->bytes);
    return parcel;
}

parcel_t *evidence_combine(const plan_t *plan, const inputs_t *inputs, slice_t slice)
{
    parcel_t *parcel = plan->pattern == PATTERN_REDUCTION ? combine_operands(plan, inputs, slice)
                       : plan->pattern == PATTERN_SHARED  ? join_digests(inputs, NULL)
                                                          : NULL;
    return parcel != NULL ? parcel : parcel_new(0);
}

static bool judge_elements(const plan_t *plan, check_key_t key, inputs_t *inputs, parcel_t *more,
                           const parcel_t *received)
{
    operand_t operands[MOST_INPUTS];
    wrong_element_t wrong;
    for (; more != NULL && inputs->count < MOST_INPUTS; more = more->next)
        inputs->items[inputs->count++] = more;
    if (plan->own.count == 0)
        return !plan->partly;
    if (!find_operands(plan, inputs, plan->own, operands))
        return false;
    if (!reduction_accepts(&plan->reduction.arithmetic, operands, (size_t)inputs->count,
                           received->data, plan->own.count, &wrong))
        report_element(plan, key, &wrong);
    return !plan->partly;
}

static int compare_digests(const void *left, const void *right)
{
    const digest_t *a = *(const digest_t *const *)left, *b = *(const digest_t *const *)right;
    return a->rank != b->rank ? a->rank - b->rank : (int)a->edge - (int)b->edge;
}

/* The standard forbids writing a location twice, and libraries do not notice. */
static bool overlaps_another(const blocks_t *blocks, const block_t *block)
{
    char *start, *other_start;
    bool solid = strata_type_span(block->type, block->address, block->count, &start);
    for (const block_t *other = blocks->items; other < blocks->items + blocks->count; other++) {
        if (other == block || other->type == NULL)
            continue;
        bool both =
            strata_type_span(other->type, other->address, other->count, &other_start) && solid;
        if (both ? start < other_start + block_bytes(other) &&
                       other_start < start + block_bytes(block)
                 : start == other_start)
            return true;
    }
    return false;
}

/* Fills `sorted`, and returns their number. A transport may have spoilt the sizes of notes. */
static size_t sort_digests(const parcel_t *parcel, const digest_t **sorted)
{
    size_t count = 0;
    for (size_t at = 0; parcel->bytes - at >= sizeof(digest_t); count++) {
        const digest_t *digest = (const digest_t *)(parcel->data + at);
        if (digest->note > parcel->bytes - at - sizeof(digest_t) || digest->note % 8 != 0)
            break;
        sorted[count] = digest;
        at += digest_size(digest);
    }
    qsort(sorted, count, sizeof(const digest_t *), compare_digests);
    return count;
}

static bool judge_blocks(const plan_t *plan, check_key_t key, const parcel_t *expected,
                         const parcel_t *received)
{
    const digest_t *actual = (const digest_t *)received->data;
    const digest_t **sorted =
        pool_take(expected->bytes / sizeof(digest_t) * sizeof(const digest_t *));
    if (sorted == NULL)
        return false;
    size_t count = sort_digests(expected, sorted);
    bool complete = true;
    for (int i = 0; i < plan->receives.count; i++) {
        const block_t *block = &plan->receives.items[i];
        if (block->type == NULL)
            continue;
        const digest_t **found =
            bsearch(&actual, sorted, count, sizeof(const digest_t *), compare_digests);
        const digest_t *sent = found != NULL ? *found : NULL;
        if (sent == NULL || (sent->hash != actual->hash && sent->padded != actual->padded)) {
            complete = false;
        } else if (sent->hash != actual->hash) {
            report_block(plan, key, block, sent, actual, overlaps_another(&plan->receives, block));
            break;
        }
        actual = (const digest_t *)((const char *)actual + digest_size(actual));
    }
    pool_give(sorted);
    return complete;
}

bool evidence_judge(const plan_t *plan, check_key_t key, inputs_t *inputs, parcel_t *more,
                    const parcel_t *received)
{
    if (plan->pattern == PATTERN_REDUCTION)
        return judge_elements(plan, key, inputs, more, received);
    parcel_t *expected = join_digests(inputs, more);
    bool complete = expected != NULL && judge_blocks(plan, key, expected, received);
    parcel_release(expected);
    return complete;
}
