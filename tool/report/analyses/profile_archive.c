/* A profile in an archive. It is read into maps that are keyed by position, and then merged, which
 * files everything under its true key. */
#include "tool/report/analyses/profile.h"

#include "tool/report/base/heap.h"

/* What the tallies of one map bear. */
typedef enum tally_kind {
    TALLY_TOTAL,
    TALLY_PHASE,
    TALLY_CALL,
    TALLY_SITE,
} tally_kind_t;

static void *value_at(archive_t *archive, map_t *map, size_t index, size_t size)
{
    return archive->reading ? map_get(map, &index, sizeof(index), size, NULL) : map_at(map, index);
}

static void archive_tallies(archive_t *archive, map_t *tallies, tally_kind_t kind);

static void archive_tally(archive_t *archive, tally_t *tally, tally_kind_t kind)
{
    if (kind == TALLY_PHASE)
        ARCHIVE_NUMBER(archive, tally->phase);
    if (kind == TALLY_CALL || kind == TALLY_SITE)
        archive_name(archive, &tally->call);
    if (kind == TALLY_SITE)
        archive_place(archive, &tally->place);
    archive_ranks(archive, &tally->ranks);
    for (size_t i = 0; i < MEASURE_LIMIT; i++)
        spread_archive(archive, &tally->measures[i]);
    if (kind == TALLY_TOTAL || kind == TALLY_SITE)
        archive_tallies(archive, &tally->phases, TALLY_PHASE);
}

static void archive_tallies(archive_t *archive, map_t *tallies, tally_kind_t kind)
{
    size_t count = archive_count(archive, tallies->count);
    for (size_t i = 0; i < count && !archive_failed(archive); i++)
        archive_tally(archive, value_at(archive, tallies, i, sizeof(tally_t)), kind);
}

static void archive_layer(archive_t *archive, profile_layer_t *layer)
{
    archive_name(archive, &layer->stack);
    ARCHIVE_NUMBER(archive, layer->instance);
    ARCHIVE_NUMBER(archive, layer->layer);
    ARCHIVE_NUMBER(archive, layer->phases);
    ARCHIVE_NUMBER(archive, layer->first_folded);
    archive_tally(archive, &layer->total, TALLY_TOTAL);
    archive_tallies(archive, &layer->calls, TALLY_CALL);
    archive_tallies(archive, &layer->sites, TALLY_SITE);
}

static void archive_time(archive_t *archive, void *item, void *context)
{
    (void)context;
    rank_time_t *time = item;
    ARCHIVE_BELOW(archive, time->rank, INT32_MAX);
    ARCHIVE_NUMBER(archive, time->mpi_ns);
    ARCHIVE_NUMBER(archive, time->elapsed_ns);
    archive_require(archive, time->elapsed_ns > 0);
}

void profile_archive(archive_t *archive, profile_t *profile)
{
    profile_t loose = {0};
    map_t *layers = archive->reading ? &loose.layers : &profile->layers;
    size_t count = archive_count(archive, layers->count);
    for (size_t i = 0; i < count && !archive_failed(archive); i++)
        archive_layer(archive, value_at(archive, layers, i, sizeof(profile_layer_t)));
    if (archive->reading && !archive_failed(archive))
        profile_merge(profile, &loose);
    profile_free(&loose);
    ARCHIVE_ARRAY(archive, profile->times, profile->time_count, archive_time, NULL);
    spread_archive(archive, &profile->shares);
}
