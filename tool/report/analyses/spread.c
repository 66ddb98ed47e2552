/* Sums and extremes that merge in any order. */
#include "tool/report/analyses/spread.h"

#include "tool/report/archive/archive.h"

uint64_t spread_sum(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

void spread_add(spread_t *spread, uint64_t value, uint32_t rank)
{
    spread_merge(spread, &(spread_t){1, value, value, value, rank, rank});
}

void spread_merge(spread_t *into, const spread_t *from)
{
    if (from->samples == 0)
        return;
    if (into->samples == 0 || from->min < into->min ||
        (from->min == into->min && from->min_rank < into->min_rank)) {
        into->min = from->min;
        into->min_rank = from->min_rank;
    }
    if (into->samples == 0 || from->max > into->max ||
        (from->max == into->max && from->max_rank < into->max_rank)) {
        into->max = from->max;
        into->max_rank = from->max_rank;
    }
    into->samples += from->samples;
    into->sum = spread_sum(into->sum, from->sum);
}

double spread_mean(const spread_t *spread)
{
    return spread->samples > 0 ? (double)spread->sum / (double)spread->samples : 0;
}

void spread_archive(archive_t *archive, spread_t *spread)
{
    ARCHIVE_NUMBER(archive, spread->samples);
    ARCHIVE_NUMBER(archive, spread->sum);
    ARCHIVE_NUMBER(archive, spread->min);
    ARCHIVE_NUMBER(archive, spread->max);
    archive_rank(archive, &spread->min_rank);
    archive_rank(archive, &spread->max_rank);
}
