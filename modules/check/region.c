/* Builds regions from datatypes, and compares them. */
#include "region.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <strata/hash.h>

enum {
    RUNS = 32,
    MOST_SPANS = 1 << 20,
    VERDICTS = 1 << 13,
};

/* The hashes of questions whose answer was no. Programs ask the same ones in every step. */
static _Atomic uint64_t verdicts[VERDICTS];
static _Atomic uint64_t generation;

static bool append(region_t *region, part_t part)
{
    if (region->count > region->capacity) {
        int capacity = 2 * region->count + 2;
        part_t *larger = realloc(region->others, (size_t)capacity * sizeof(*larger));
        if (larger == NULL)
            return false;
        region->others = larger;
        region->capacity = capacity;
    }
    *(part_t *)region_part(region, region->count++) = part;
    if (part.type != NULL)
        check.datatypes->hold(part.type);
    return true;
}

void region_add(region_t *region, const strata_type_t *type, uintptr_t address, MPI_Count count)
{
    MPI_Count bytes = 0, reach = 0;
    if (count <= 0 || type->size == 0)
        return;
    if (type->disputed || __builtin_mul_overflow(count, type->size, &bytes) ||
        __builtin_mul_overflow(count - 1, type->extent, &reach) ||
        __builtin_add_overflow(region->bytes, bytes, &region->bytes)) {
        region->unknown = true;
        return;
    }
    uintptr_t start = address + (uintptr_t)type->true_lb;
    uintptr_t low = start + (uintptr_t)(reach < 0 ? reach : 0);
    uintptr_t high = start + (uintptr_t)type->true_extent + (uintptr_t)(reach > 0 ? reach : 0);
    bool solid = type->contiguous || (type->dense && count == 1);
    if (region->count == 0 || low < region->low)
        region->low = low;
    if (region->count == 0 || high > region->high)
        region->high = high;

    part_t *last = region->count > 0 ? (part_t *)region_part(region, region->count - 1) : NULL;
    if (solid && last != NULL && last->type == NULL &&
        last->address + (uintptr_t)last->count == low)
        last->count += bytes;
    else if (!append(region, solid ? (part_t){NULL, low, bytes} : (part_t){type, address, count}))
        region->unknown = true;
}

void region_free(region_t *region)
{
    for (int i = 0; i < region->count; i++)
        if (region_part(region, i)->type != NULL)
            check.datatypes->release(region_part(region, i)->type);
    if (region->others != NULL || region->spans != NULL) {
        free(region->others);
        free(region->spans);
    }
    *region = (region_t){0};
}

static strata_walk_t walk_of(const part_t *part)
{
    return strata_walk(part->type, (const void *)part->address, part->count, false);
}

static bool add_spans(region_t *region, size_t *capacity, const strata_run_t *run)
{
    size_t needed = region->span_count + (size_t)run->blocks;
    if (needed > MOST_SPANS)
        return false;
    if (needed > *capacity) {
        span_t *larger = realloc(region->spans, 2 * needed * sizeof(*larger));
        if (larger == NULL)
            return false;
        region->spans = larger;
        *capacity = 2 * needed;
    }
    for (MPI_Count block = 0; block < run->blocks; block++) {
        uintptr_t low = (uintptr_t)run->address + (uintptr_t)(block * run->stride);
        region->spans[region->span_count++] = (span_t){low, low + (uintptr_t)run->bytes};
    }
    return true;
}

static bool add_part_spans(region_t *region, size_t *capacity, const part_t *part)
{
    strata_run_t runs[RUNS] = {{(char *)part->address, part->count, .blocks = 1}};
    if (part->type == NULL)
        return add_spans(region, capacity, runs);
    strata_walk_t walk = walk_of(part);
    for (size_t count; (count = check.datatypes->next(&walk, runs, RUNS)) > 0;)
        for (size_t i = 0; i < count; i++)
            if (!add_spans(region, capacity, &runs[i]))
                return false;
    return true;
}

static int by_low(const void *left, const void *right)
{
    const span_t *a = left, *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

bool region_flatten(region_t *region)
{
    if (region->span_count > 0)
        return region->spans != NULL;
    size_t capacity = 0;
    for (int i = 0; i < region->count; i++) {
        if (!add_part_spans(region, &capacity, region_part(region, i))) {
            free(region->spans);
            region->spans = NULL;
            region->span_count = SIZE_MAX;
            return false;
        }
    }
    for (size_t i = 1; i < region->span_count; i++) {
        if (region->spans[i].low < region->spans[i - 1].low) {
            qsort(region->spans, region->span_count, sizeof(span_t), by_low);
            break;
        }
    }
    return region->spans != NULL;
}

uintptr_t region_period(const region_t *region, uintptr_t *width)
{
    strata_run_t runs[2];
    if (region->count != 1 || region->first.type == NULL)
        return 0;
    strata_walk_t walk = walk_of(&region->first);
    if (check.datatypes->next(&walk, runs, 2) != 1 || labs(runs->stride) < runs->bytes)
        return 0;
    *width = (uintptr_t)runs->bytes;
    return (uintptr_t)labs(runs->stride);
}

static uint64_t mix_region(uint64_t hash, const region_t *region, uintptr_t origin)
{
    for (int i = 0; i < region->count; i++) {
        const part_t *part = region_part(region, i);
        hash =
            strata_mix(strata_mix(strata_mix(hash, (uintptr_t)part->type), part->address - origin),
                       (uint64_t)part->count);
    }
    return strata_mix(hash, (uint64_t)region->bytes);
}

static bool spans_meet(const region_t *a, const region_t *b)
{
    for (size_t i = 0, k = 0; i < a->span_count && k < b->span_count;) {
        if (a->spans[i].high <= b->spans[k].low)
            i++;
        else if (b->spans[k].high <= a->spans[i].low)
            k++;
        else
            return true;
    }
    return false;
}

static bool spans_meet_themselves(const region_t *region)
{
    for (size_t i = 1; i < region->span_count; i++)
        if (region->spans[i].low < region->spans[i - 1].high)
            return true;
    return false;
}

/* `b` is NULL to compare `a` with itself. */
static bool meet_exactly(region_t *a, region_t *b)
{
    uint64_t question = mix_region(strata_mix(1, generation), a, a->low);
    question = (b != NULL ? mix_region(question, b, a->low) : question) | 1;
    _Atomic uint64_t *verdict = &verdicts[(question >> 32) % VERDICTS];
    if (atomic_load_explicit(verdict, memory_order_relaxed) == question)
        return false;
    if (region_flatten(a) &&
        (b != NULL ? region_flatten(b) && spans_meet(a, b) : spans_meet_themselves(a)))
        return true;
    atomic_store_explicit(verdict, question, memory_order_relaxed);
    return false;
}

bool regions_meet(region_t *a, region_t *b)
{
    if (a->low >= b->high || b->low >= a->high || region_is_empty(a) || region_is_empty(b))
        return false;
    return (region_is_solid(a) && region_is_solid(b)) || meet_exactly(a, b);
}

bool region_meets_itself(region_t *region)
{
    uintptr_t width = 0;
    if (region_is_solid(region) || region_is_empty(region) || region_period(region, &width) != 0)
        return false;
    return meet_exactly(region, NULL);
}

bool regions_are_equal(const region_t *a, const region_t *b)
{
    return a->low == b->low && a->high == b->high && a->bytes == b->bytes;
}

void regions_forget_types(void)
{
    generation++;
}
