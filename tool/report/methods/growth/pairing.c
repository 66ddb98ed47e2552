/* Sites with lines are aligned function by function, as diff aligns text, so that an edit which
 * moves them changes nothing. A site whose binary is gone has only its call and its figures. */
#include "tool/report/methods/growth/pairing.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    DRIFT = 40,        /* lines that a site may move beyond the others of its function */
    FIGURE_WORTH = 8,  /* an equal count, or equal bytes, counts as that many lines nearer */
    PAIR_WORTH = 1000, /* so that more pairs beat nearer ones */
    CELL_LIMIT = 1 << 22,
};

typedef struct candidate {
    const tally_t *site;
    struct candidate *partner;
    bool guessed;
} candidate_t;

typedef struct side {
    candidate_t **items;
    size_t count;
} side_t;

/* Sites that may be each other's, each side in order of place. */
typedef struct circle {
    side_t then, now;
} circle_t;

static bool has_line(const candidate_t *candidate)
{
    return candidate->site->place != NULL && candidate->site->place->file != NULL;
}

static const char *function_of(const candidate_t *candidate)
{
    return candidate->site->place != NULL ? candidate->site->place->function : NULL;
}

static bool is_equal_in(const candidate_t *a, const candidate_t *b, measure_t measure)
{
    return a->site->measures[measure].sum == b->site->measures[measure].sum;
}

static bool is_same_site(const candidate_t *a, const candidate_t *b)
{
    return a->site->place == b->site->place && a->site->call == b->site->call;
}

static bool is_of_one_build(const candidate_t *a, const candidate_t *b)
{
    return a->site->place != NULL && b->site->place != NULL && a->site->place->build != 0 &&
           a->site->place->build == b->site->place->build;
}

static void join(candidate_t *then, candidate_t *now, bool guessed)
{
    *then = (candidate_t){then->site, now, guessed};
    *now = (candidate_t){now->site, then, guessed};
}

static int64_t distance(const candidate_t *then, const candidate_t *now)
{
    return (int64_t)now->site->place->line - then->site->place->line;
}

/* 0 if they cannot be a pair. `shift` is NULL until it is known how far the function has moved. */
static int64_t worth_of(const candidate_t *then, const candidate_t *now, const int64_t *shift)
{
    int64_t drift = llabs(distance(then, now) - (shift != NULL ? *shift : 0));
    if (then->site->call != now->site->call || (shift != NULL && drift > DRIFT))
        return 0;
    int64_t equal = is_equal_in(then, now, MEASURE_COUNT) + is_equal_in(then, now, MEASURE_BYTES);
    return PAIR_WORTH + FIGURE_WORTH * equal - MIN(drift, DRIFT);
}

static void part_all(const side_t *side)
{
    for (size_t i = 0; i < side->count; i++)
        side->items[i]->partner = NULL;
}

/* Makes the pairs of the greatest worth that keep the order of both sides. */
static void align(const circle_t *circle, const int64_t *shift)
{
    candidate_t **then = circle->then.items, **now = circle->now.items;
    size_t rows = circle->then.count, columns = circle->now.count, stride = columns + 1;
    int64_t *best = heap_zeroed((rows + 1) * stride * sizeof(*best));
    for (size_t i = rows; i-- > 0;) {
        for (size_t k = columns; k-- > 0;) {
            int64_t *cell = &best[i * stride + k];
            int64_t paired = worth_of(then[i], now[k], shift) + cell[stride + 1];
            *cell = MAX(paired, MAX(cell[1], cell[stride]));
        }
    }
    part_all(&circle->then);
    part_all(&circle->now);
    for (size_t i = 0, k = 0; i < rows && k < columns;) {
        const int64_t *cell = &best[i * stride + k];
        if (*cell == cell[1])
            k++;
        else if (*cell == cell[stride])
            i++;
        else
            join(then[i++], now[k++], false);
    }
    free(best);
}

static int compare_shifts(const void *a, const void *b)
{
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t median_shift(const side_t *then)
{
    int64_t *shifts = heap_zeroed((then->count + 1) * sizeof(*shifts));
    size_t count = 0;
    for (size_t i = 0; i < then->count; i++)
        if (then->items[i]->partner != NULL)
            shifts[count++] = distance(then->items[i], then->items[i]->partner);
    heap_sort(shifts, count, sizeof(*shifts), compare_shifts);
    int64_t median = shifts[count / 2];
    free(shifts);
    return median;
}

static const candidate_t *first_single(const side_t *side)
{
    for (size_t i = 0; i < side->count; i++)
        if (side->items[i]->partner == NULL)
            return side->items[i];
    return NULL;
}

/* Within one build nothing moves: a site that is lacking was not reached. */
static void pair_by_lines(const circle_t *circle)
{
    const candidate_t *gone = first_single(&circle->then), *come = first_single(&circle->now);
    if (gone == NULL || come == NULL || is_of_one_build(gone, come))
        return;
    align(circle, NULL);
    int64_t shift = median_shift(&circle->then);
    align(circle, &shift);
}

typedef enum likeness {
    LIKE_IN_FIGURES,
    LIKE_IN_COUNT,
    LIKE_IN_BYTES_PER_CALL,
    LIKE_IN_CALL,
    LIKENESSES,
} likeness_t;

static uint64_t bytes_per_call(const candidate_t *candidate)
{
    const spread_t *measures = candidate->site->measures;
    return measures[MEASURE_BYTES].sum / MAX(measures[MEASURE_COUNT].sum, 1);
}

static bool is_like(const candidate_t *a, const candidate_t *b, likeness_t likeness)
{
    if (a->partner != NULL || b->partner != NULL || (has_line(a) && has_line(b)) ||
        is_of_one_build(a, b) ||
        (function_of(a) != NULL && function_of(b) != NULL && function_of(a) != function_of(b)))
        return false;
    if (likeness == LIKE_IN_BYTES_PER_CALL)
        return bytes_per_call(a) == bytes_per_call(b);
    return likeness == LIKE_IN_CALL ||
           (is_equal_in(a, b, MEASURE_COUNT) &&
            (likeness == LIKE_IN_COUNT || is_equal_in(a, b, MEASURE_BYTES)));
}

static void pair_by_figures(const circle_t *circle)
{
    for (likeness_t likeness = 0; likeness < LIKENESSES; likeness++)
        for (size_t i = 0; i < circle->then.count; i++)
            for (size_t k = 0; k < circle->now.count; k++)
                if (is_like(circle->then.items[i], circle->now.items[k], likeness))
                    join(circle->then.items[i], circle->now.items[k], true);
}

/* A file counts by its name alone, since the other build may be of another folder. */
static char *circle_key(const candidate_t *candidate, bool by_lines)
{
    if (!by_lines)
        return candidate->partner == NULL ? heap_format("%s", candidate->site->call) : NULL;
    if (!has_line(candidate))
        return NULL;
    const char *function = function_of(candidate);
    return heap_format("%s/%s", basename(candidate->site->place->file), function ? function : "");
}

static void pair_in_circles(candidate_t *all, size_t then_count, size_t count, bool by_lines)
{
    map_t circles = {0};
    for (size_t i = 0; i < count; i++) {
        char *key = circle_key(&all[i], by_lines);
        if (key == NULL)
            continue;
        circle_t *circle = map_get(&circles, key, strlen(key), sizeof(*circle), NULL);
        side_t *side = i < then_count ? &circle->then : &circle->now;
        HEAP_PUSH(side->items, side->count) = &all[i];
        free(key);
    }
    for (size_t i = 0; i < circles.count; i++) {
        circle_t *circle = map_at(&circles, i);
        if (circle->then.count * circle->now.count <= CELL_LIMIT)
            (by_lines ? pair_by_lines : pair_by_figures)(circle);
        free(circle->then.items);
        free(circle->now.items);
    }
    map_free(&circles);
}

static int by_place(const void *left, const void *right)
{
    const tally_t *a = ((const candidate_t *)left)->site, *b = ((const candidate_t *)right)->site;
    int order = place_compare(a->place, b->place);
    return order != 0 ? order : strcmp(a->call, b->call);
}

static void list_sites(candidate_t *candidates, const map_t *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        candidates[i].site = map_at(sites, i);
    heap_sort(candidates, sites->count, sizeof(*candidates), by_place);
}

pairing_t *pair_sites(const map_t *then, const map_t *now, size_t *count)
{
    size_t total = then->count + now->count;
    candidate_t *all = heap_zeroed((total + 1) * sizeof(*all));
    list_sites(all, then);
    list_sites(all + then->count, now);
    for (size_t i = 0; i < then->count; i++) {
        candidate_t *equal =
            bsearch(&all[i], all + then->count, now->count, sizeof(*all), by_place);
        if (equal != NULL && equal->partner == NULL && is_same_site(&all[i], equal))
            join(&all[i], equal, false);
    }
    pair_in_circles(all, then->count, total, true);
    pair_in_circles(all, then->count, total, false);

    pairing_t *pairs = NULL;
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        const tally_t *other = all[i].partner != NULL ? all[i].partner->site : NULL;
        if (i < then->count)
            HEAP_PUSH(pairs, *count) = (pairing_t){all[i].site, other, all[i].guessed};
        else if (other == NULL)
            HEAP_PUSH(pairs, *count) = (pairing_t){NULL, all[i].site, false};
    }
    free(all);
    return pairs;
}
