/* Sorts ranks into kinds, with one result in any order. */
#include "tool/report/methods/model/kinds.h"

enum {
    MOST_KINDS = 128,
    TEMPOS = 64,
    SHORTEST_TIME = 1 << 14, /* microseconds; less is all one tempo */
};

static bool outdraws(uint32_t rank, uint32_t other)
{
    return model_lot(rank) != model_lot(other) ? model_lot(rank) > model_lot(other) : rank < other;
}

static void file_kind(kinds_t *kinds, const kind_t *like)
{
    bool added;
    const uint64_t key[] = {kinds->by_tempo_alone ? 0 : like->role, like->tempo};
    kind_t *kind = map_get(&kinds->items, key, sizeof(key), sizeof(*kind), &added);
    if (added)
        *kind = (kind_t){.role = key[0], .tempo = key[1], .delegate = like->delegate};
    else if (outdraws(like->delegate, kind->delegate))
        kind->delegate = like->delegate;
    ranks_pile_all(&kind->ranks, &like->ranks);
}

static void drop_roles(kinds_t *kinds)
{
    kinds_t fewer = {.by_tempo_alone = true};
    for (size_t i = 0; i < kinds->items.count; i++)
        file_kind(&fewer, map_at(&kinds->items, i));
    model_kinds_free(kinds);
    *kinds = fewer;
}

static void add_kind(kinds_t *kinds, const kind_t *like)
{
    file_kind(kinds, like);
    if (kinds->items.count > MOST_KINDS)
        drop_roles(kinds);
}

void model_kinds_add(kinds_t *kinds, uint32_t rank, const scores_t *scores)
{
    uint64_t tempo = TEMPOS - 1 - (uint64_t)__builtin_clzll(scores->own | SHORTEST_TIME);
    add_kind(kinds, &(kind_t){scores->role, tempo, {&(rank_range_t){rank, rank}, 1}, rank});
}

void model_kinds_merge(kinds_t *into, const kinds_t *from)
{
    if (from->by_tempo_alone && !into->by_tempo_alone)
        drop_roles(into);
    for (size_t i = 0; i < from->items.count; i++)
        add_kind(into, map_at(&from->items, i));
}

void model_kinds_sort(kinds_t *kinds)
{
    for (size_t i = 0; i < kinds->items.count; i++)
        ranks_sort(&((kind_t *)map_at(&kinds->items, i))->ranks);
}

static void archive_kind(archive_t *archive, void *item, void *context)
{
    (void)context;
    kind_t *kind = item;
    ARCHIVE_NUMBER(archive, kind->role);
    ARCHIVE_BELOW(archive, kind->tempo, TEMPOS);
    archive_ranks(archive, &kind->ranks);
    ARCHIVE_BELOW(archive, kind->delegate, INT32_MAX);
}

static void keep_kind(archive_t *archive, void *item, void *kinds)
{
    kind_t *kind = item;
    if (archive_require(archive, ranks_contain(&kind->ranks, kind->delegate)))
        add_kind(kinds, kind);
    ranks_free(&kind->ranks);
}

void model_kinds_archive(archive_t *archive, kinds_t *kinds)
{
    model_kinds_sort(kinds);
    ARCHIVE_NUMBER(archive, kinds->by_tempo_alone);
    archive_map(archive, &kinds->items, sizeof(kind_t), archive_kind, keep_kind, kinds);
}

void model_kinds_free(kinds_t *kinds)
{
    for (size_t i = 0; i < kinds->items.count; i++)
        ranks_free(&((kind_t *)map_at(&kinds->items, i))->ranks);
    map_free(&kinds->items);
}
