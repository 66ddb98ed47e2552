/* Turns unusable sections into one warning for each cause. */
#include "tool/report/analyses/gaps.h"

#include <string.h>

typedef struct gap {
    const char *cause;
    ranks_t ranks;
} gap_t;

static gap_t *gap_of(gaps_t *gaps, const char *cause)
{
    gap_t *gap = map_get(&gaps->causes, cause, strlen(cause), sizeof(*gap), NULL);
    gap->cause = cause;
    return gap;
}

void gaps_add(gaps_t *gaps, uint32_t rank, const char *cause)
{
    ranks_add(&gap_of(gaps, cause)->ranks, rank);
}

bool gaps_check_version(gaps_t *gaps, uint32_t rank, const section_t *section, uint64_t version,
                        pool_t *pool)
{
    if (section->version != version)
        gaps_add(gaps, rank,
                 pool_format(pool,
                             "hold '%.*s' data of version %ju, and this Strata reads version %ju: "
                             "use the Strata that recorded the run",
                             (int)section->name.left, (const char *)section->name.at,
                             (uintmax_t)section->version, (uintmax_t)version));
    return section->version == version;
}

void gaps_merge(gaps_t *into, const gaps_t *from)
{
    for (size_t i = 0; i < from->causes.count; i++) {
        const gap_t *gap = map_at(&from->causes, i);
        ranks_merge(&gap_of(into, gap->cause)->ranks, &gap->ranks);
    }
}

static void archive_gap(archive_t *archive, void *item, void *gaps)
{
    gap_t *gap = item;
    archive_name(archive, &gap->cause);
    archive_ranks(archive, &gap->ranks);
    if (!archive->reading)
        return;
    ranks_merge(&gap_of(gaps, gap->cause)->ranks, &gap->ranks);
    ranks_free(&gap->ranks);
}

void gaps_archive(archive_t *archive, void *gaps)
{
    archive_map(archive, &((gaps_t *)gaps)->causes, sizeof(gap_t), archive_gap, NULL, gaps);
}

void gaps_conclude(const gaps_t *gaps, findings_t *findings, pool_t *pool)
{
    for (size_t i = 0; i < gaps->causes.count; i++) {
        const gap_t *gap = map_at(&gaps->causes, i);
        findings_add_incomplete(
            findings, PRECEDENCE_GAP, &gap->ranks,
            pool_format(pool, "the records of %s %s", ranks_phrase(&gap->ranks, pool), gap->cause));
    }
}

void gaps_free(gaps_t *gaps)
{
    for (size_t i = 0; i < gaps->causes.count; i++)
        ranks_free(&((gap_t *)map_at(&gaps->causes, i))->ranks);
    map_free(&gaps->causes);
}
