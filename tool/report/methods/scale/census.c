/* Merges what processes know of features, in any order. */
#include "tool/report/methods/scale/census.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Ranks that disagree, as the programs of one job may, get the greatest. */
void census_note_controls(census_t *census, const controls_t *controls)
{
    grid_t grid = census->controls.grid;
    if (controls_compare(controls, &census->controls) > 0)
        census->controls = *controls;
    census->controls.grid =
        memcmp(&controls->grid, &grid, sizeof(grid)) > 0 ? controls->grid : grid;
}

static void free_object(const object_t *object)
{
    free((void *)object->path);
    free((void *)object->build_id);
}

/* Nodes may have their own copies of a build. */
static bool object_precedes(const object_t *a, const object_t *b)
{
    int order = ORDER(a->path_size, b->path_size);
    order = order != 0 ? order : memcmp(a->path, b->path, a->path_size);
    order = order != 0 ? order : ORDER(a->size, b->size);
    return order != 0 ? order < 0 : a->modified < b->modified;
}

void census_note_build(census_t *census, const build_t *build)
{
    bool added;
    build_t *kept =
        map_get(&census->builds, &build->identity, sizeof(uint64_t), sizeof(*kept), &added);
    const object_t *object = &build->object;
    if (added || object_precedes(object, &kept->object)) {
        free_object(&kept->object);
        kept->identity = build->identity;
        kept->object = *object;
        kept->object.path = heap_copy(object->path, object->path_size);
        kept->object.build_id = heap_copy(object->build_id, object->build_id_size);
    }
    kept->is_program |= build->is_program;
}

void feature_note_distance(feature_t *feature, uint32_t distance)
{
    for (size_t i = 0; i < DISTANCE_LIMIT && distance != 0; i++) {
        uint32_t held = feature->distances[i];
        if (held == distance)
            return;
        if (held == 0 || held > distance) {
            feature->distances[i] = distance;
            distance = held;
        }
    }
    if (distance != 0)
        feature->flags |= FEATURE_SCATTERED;
}

feature_t *census_note_feature(census_t *census, const feature_t *feature)
{
    bool added;
    feature_t *kept =
        map_get(&census->features, &feature->identity, sizeof(uint64_t), sizeof(*kept), &added);
    if (added) {
        *kept = *feature;
        memset(kept->values, 0, sizeof(kept->values));
    }
    kept->flags |= feature->flags;
    kept->part = MAX(kept->part, feature->part);
    if (kept->where != feature->where && place_compare(feature->where, kept->where) < 0)
        kept->where = feature->where;
    kept->first = MIN(kept->first, feature->first);
    for (size_t i = 0; i < DISTANCE_LIMIT && feature->distances[i] != 0; i++)
        feature_note_distance(kept, feature->distances[i]);
    for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
        levels_merge(&kept->values[quantity], &feature->values[quantity]);
    return kept;
}

void census_note_caller(census_t *census, const caller_t *caller)
{
    caller_t *kept =
        map_get(&census->callers, &caller->identity, sizeof(uint64_t), sizeof(*kept), NULL);
    *kept = *caller;
}

void census_note_succession(census_t *census, succession_t succession)
{
    succession_t *kept =
        map_get(&census->successions, &succession, sizeof(succession), sizeof(*kept), NULL);
    *kept = succession;
}

void census_merge(census_t *into, const census_t *from)
{
    census_note_controls(into, &from->controls);
    ranks_merge(&into->ranks, &from->ranks);
    for (size_t i = 0; i < from->builds.count; i++)
        census_note_build(into, map_at(&from->builds, i));
    for (size_t i = 0; i < from->features.count; i++)
        census_note_feature(into, map_at(&from->features, i));
    for (size_t i = 0; i < from->callers.count; i++)
        census_note_caller(into, map_at(&from->callers, i));
    for (size_t i = 0; i < from->successions.count; i++)
        census_note_succession(into, *(const succession_t *)map_at(&from->successions, i));
    into->symbols = into->symbols != NULL ? into->symbols : from->symbols;
}

static int by_identity(const void *left, const void *right)
{
    return ORDER(**(const uint64_t *const *)left, **(const uint64_t *const *)right);
}

static int by_succession(const void *left, const void *right)
{
    const succession_t *a = *(const succession_t *const *)left;
    const succession_t *b = *(const succession_t *const *)right;
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

/* Each value begins with its key. */
static void sort_map(map_t *map, size_t key_size, size_t value_size,
                     int (*compare)(const void *, const void *))
{
    map_t sorted = {0};
    const void **values = map_sorted(map, compare);
    for (size_t i = 0; i < map->count; i++)
        memcpy(map_get(&sorted, values[i], key_size, value_size, NULL), values[i], value_size);
    free((void *)values);
    map_free(map);
    *map = sorted;
}

void census_settle(census_t *census)
{
    sort_map(&census->builds, sizeof(uint64_t), sizeof(build_t), by_identity);
    sort_map(&census->features, sizeof(uint64_t), sizeof(feature_t), by_identity);
    sort_map(&census->successions, sizeof(succession_t), sizeof(succession_t), by_succession);
}

void census_free(census_t *census)
{
    for (size_t i = 0; i < census->builds.count; i++)
        free_object(&((const build_t *)map_at(&census->builds, i))->object);
    for (size_t i = 0; i < census->features.count; i++) {
        feature_t *feature = map_at(&census->features, i);
        for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
            levels_free(&feature->values[quantity]);
    }
    ranks_free(&census->ranks);
    map_free(&census->builds);
    map_free(&census->features);
    map_free(&census->callers);
    map_free(&census->successions);
}

const place_t *census_place(const census_t *census, uint64_t build, uint64_t offset, pool_t *pool)
{
    build_t *found = map_find(&census->builds, &build, sizeof(build));
    if (found == NULL || census->symbols == NULL)
        return NULL;
    return symbols_place(census->symbols, &found->object, offset, pool_text(pool, ""));
}
