/* Sweeps over accesses in the order of their addresses, and judges those that overlap. */
#include "conflict.h"

#include "local.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/joint.h>

enum {
    NEIGHBOURS = 32, /* that an access is compared with, so that a crowd costs no more than a few */
    TEXT = 320,
};

static const char *const calls[] = {"MPI_Put",          "MPI_Get",
                                    "MPI_Accumulate",   "MPI_Get_accumulate",
                                    "MPI_Rput",         "MPI_Rget",
                                    "MPI_Raccumulate",  "MPI_Rget_accumulate",
                                    "MPI_Fetch_and_op", "MPI_Compare_and_swap"};

enum {
    CALLS = sizeof(calls) / sizeof(*calls)
};

uint8_t access_call(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_COMPARE_AND_SWAP)
        return CALLS - 1;
    if (!HAS(function, TARGET_COUNT))
        return CALLS - 2;
    return (uint8_t)(function->kind - STRATA_KIND_PUT + (HAS(function, REQUEST) ? 4 : 0));
}

const char *access_name(const access_t *access)
{
    return calls[access->call % CALLS];
}

void accesses_append(accesses_t *list, const access_t *items, size_t count)
{
    if (count > MOST_ACCESSES - list->count)
        count = MOST_ACCESSES - list->count;
    if (count == 0)
        return;
    if (list->count + count > list->capacity) {
        size_t capacity = count > list->count ? list->count + count : 2 * list->count;
        access_t *larger = realloc(list->items, capacity * sizeof(*larger));
        if (larger == NULL)
            return;
        list->items = larger;
        list->capacity = capacity;
    }
    memcpy(list->items + list->count, items, count * sizeof(*items));
    list->count += count;
}

void accesses_free(accesses_t *list)
{
    free(list->items);
    *list = (accesses_t){0};
}

void access_report(const access_t *access, const access_t *other, const strata_comm_t *comm,
                   strata_finding_t finding)
{
    const access_t *both[] = {access, other};
    strata_related_t related[2];
    size_t count = other != NULL ? 2 : 1;
    for (size_t i = 0; i < count; i++)
        related[i] = (strata_related_t){strata_comm_world_rank(comm, both[i]->origin),
                                        access_name(both[i]), both[i]->site};
    const strata_detail_t details[] = {
        {"rule", finding.key, 0}, {"target", NULL, strata_comm_world_rank(comm, access->target)}};
    finding.size = sizeof(finding);
    finding.blame = STRATA_BLAME_APPLICATION;
    finding.call = access_name(access);
    finding.related = related;
    finding.related_count = count;
    finding.details = details;
    finding.detail_count = 2;
    strata_finding_report_joint(&finding, other != NULL && other->origin != access->origin ? 2 : 1);
}

static bool are_concurrent(const access_t *a, const access_t *b)
{
    bool coincide = a->begin < b->end && b->begin < a->end;
    if (a->origin == b->origin)
        return coincide && a->begin != b->begin;
    if (!a->passive && !b->passive)
        return true;
    return coincide && a->node == b->node && a->node != 0 && !a->exclusive && !b->exclusive;
}

/* One origin's atomic accesses are ordered. Those of several must agree, or the library need not
 * keep them apart. */
static bool atomics_agree(const access_t *a, const access_t *b)
{
    return a->origin == b->origin ||
           (a->element == b->element && (a->op == b->op || a->op == 0 || b->op == 0));
}

static STRATA_COLD void report(const access_t *a, const access_t *b, const strata_comm_t *comm)
{
    const access_t *later =
        a->origin != b->origin ? (a->origin > b->origin ? a : b) : (a->begin > b->begin ? a : b);
    const access_t *earlier = later == a ? b : a;
    bool atomics = a->atomic && b->atomic;
    bool repeat = a->origin == b->origin && a->source != 0 && a->source == b->source;
    char text[TEXT];
    snprintf(text, sizeof(text),
             "%s of rank %d and %s of rank %d reach bytes %" PRIu64 " to %" PRIu64
             " of rank %d's window with no synchronisation between them%s",
             access_name(later), strata_comm_world_rank(comm, later->origin), access_name(earlier),
             strata_comm_world_rank(comm, earlier->origin), b->low,
             (a->high < b->high ? a->high : b->high) - 1, strata_comm_world_rank(comm, a->target),
             atomics ? ", and differ in operator or datatype" : "");
    access_report(later, earlier, comm,
                  (strata_finding_t){.kind = "buffer-race",
                                     .severity = atomics || repeat ? STRATA_WARNING : STRATA_ERROR,
                                     .key = atomics ? "mixed-accumulates" : "window-conflict",
                                     .message = text});
}

static bool conflict(const access_t *a, const access_t *b, bool one_origin)
{
    return (a->writes || b->writes) && (a->origin == b->origin) == one_origin &&
           are_concurrent(a, b) && !(a->atomic && b->atomic && atomics_agree(a, b));
}

#define BY(member)                                                                                 \
    if (a->member != b->member)                                                                    \
    return a->member < b->member ? -1 : 1

static int by_place(const void *left, const void *right)
{
    const access_t *a = left, *b = right;
    BY(target);
    BY(fence);
    BY(low);
    BY(begin);
    return 0;
}

/* Keeps those that reach `next`, and makes room by dropping the one that ends first. */
static size_t prune(const access_t **near, size_t count, const access_t *next)
{
    size_t kept = 0, shortest = 0;
    for (size_t i = 0; i < count; i++) {
        if (near[i]->high <= next->low || near[i]->target != next->target ||
            near[i]->fence != next->fence)
            continue;
        near[kept] = near[i];
        shortest = near[kept]->high < near[shortest]->high ? kept : shortest;
        kept++;
    }
    if (kept == NEIGHBOURS)
        for (kept--; shortest < kept; shortest++)
            near[shortest] = near[shortest + 1];
    return kept;
}

void conflicts_report(accesses_t *list, const strata_comm_t *comm, bool one_origin)
{
    if (list->count < 2)
        return;
    qsort(list->items, list->count, sizeof(access_t), by_place);
    const access_t *near[NEIGHBOURS];
    size_t count = 0;
    for (const access_t *next = list->items; next < list->items + list->count; next++) {
        count = prune(near, count, next);
        for (size_t i = count; i-- > 0;) {
            if (conflict(near[i], next, one_origin)) {
                report(near[i], next, comm);
                break;
            }
        }
        near[count++] = next;
    }
}
