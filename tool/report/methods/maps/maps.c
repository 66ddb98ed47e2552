/* Keeps, merges and archives the bins. */
#include "tool/report/methods/maps/maps.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    SHIFT_LIMIT = 26 /* 128 bins of 2^25 hold all ranks */
};

rank_bin_t *maps_bin(maps_t *maps, size_t index)
{
    if (maps->bins[index] == NULL)
        maps->bins[index] = heap_zeroed(sizeof(rank_bin_t));
    return maps->bins[index];
}

heat_t *maps_heat(rank_bin_t *bin, size_t phase)
{
    while (bin->phase_count <= phase)
        HEAP_PUSH(bin->phases, bin->phase_count) = (heat_t){0};
    return &bin->phases[phase];
}

static bool is_heavier(const rank_pair_t *a, const rank_pair_t *b)
{
    if (a->sent.bytes != b->sent.bytes)
        return a->sent.bytes > b->sent.bytes;
    if (a->sent.messages != b->sent.messages)
        return a->sent.messages > b->sent.messages;
    return a->sender != b->sender ? a->sender < b->sender : a->receiver < b->receiver;
}

void maps_offer(maps_t *maps, const rank_pair_t *pair)
{
    if (maps->pair_count < MAPS_PAIRS)
        maps->pair_count++;
    else if (!is_heavier(pair, &maps->heaviest[MAPS_PAIRS - 1]))
        return;
    size_t place = maps->pair_count - 1;
    for (; place > 0 && is_heavier(pair, &maps->heaviest[place - 1]); place--)
        maps->heaviest[place] = maps->heaviest[place - 1];
    maps->heaviest[place] = *pair;
}

/* The bins of `into` are at least as wide. */
static void add_all(maps_t *into, const maps_t *from)
{
    unsigned wider = into->shift - from->shift;
    for (size_t i = 0; i < MAPS_BINS; i++) {
        const rank_bin_t *other = from->bins[i];
        if (other == NULL)
            continue;
        rank_bin_t *bin = maps_bin(into, i >> wider);
        for (size_t k = 0; k < MAPS_BINS; k++)
            if (other->sent[k].messages > 0)
                traffic_add(&bin->sent[k >> wider], other->sent[k]);
        for (size_t k = 0; k < other->phase_count; k++) {
            heat_t *heat = maps_heat(bin, k);
            spread_merge(&heat->outside, &other->phases[k].outside);
            heat->inside = spread_sum(heat->inside, other->phases[k].inside);
        }
    }
    into->phases = MAX(into->phases, from->phases);
    for (size_t i = 0; i < from->pair_count; i++)
        maps_offer(into, &from->heaviest[i]);
}

static void widen(maps_t *maps, unsigned shift)
{
    if (shift <= maps->shift)
        return;
    maps_t narrow = *maps;
    *maps = (maps_t){.shift = shift};
    add_all(maps, &narrow);
    maps_free(&narrow);
}

void maps_fit(maps_t *maps, uint32_t size)
{
    unsigned shift = maps->shift;
    while (size > (uint64_t)MAPS_BINS << shift)
        shift++;
    widen(maps, shift);
}

void maps_merge(void *into, const void *from)
{
    widen(into, ((const maps_t *)from)->shift);
    add_all(into, from);
}

static void archive_traffic(archive_t *archive, traffic_t *traffic)
{
    if (ARCHIVE_NUMBER(archive, traffic->messages) > 0)
        ARCHIVE_NUMBER(archive, traffic->bytes);
}

static void archive_heat(archive_t *archive, void *item, void *context)
{
    (void)context;
    heat_t *heat = item;
    spread_archive(archive, &heat->outside);
    ARCHIVE_NUMBER(archive, heat->inside);
}

void maps_archive(archive_t *archive, void *state)
{
    maps_t *maps = state;
    ARCHIVE_BELOW(archive, maps->shift, SHIFT_LIMIT);
    ARCHIVE_NUMBER(archive, maps->phases);
    for (size_t i = 0; i < MAPS_BINS; i++) {
        if (archive_below(archive, maps->bins[i] != NULL, 2) == 0)
            continue;
        rank_bin_t *bin = maps_bin(maps, i);
        for (size_t k = 0; k < MAPS_BINS; k++)
            archive_traffic(archive, &bin->sent[k]);
        ARCHIVE_ARRAY(archive, bin->phases, bin->phase_count, archive_heat, NULL);
        archive_require(archive, bin->phase_count <= MAPS_PHASES);
    }
    ARCHIVE_BELOW(archive, maps->pair_count, MAPS_PAIRS + 1);
    for (size_t i = 0; i < maps->pair_count; i++) {
        archive_rank(archive, &maps->heaviest[i].sender);
        archive_rank(archive, &maps->heaviest[i].receiver);
        archive_traffic(archive, &maps->heaviest[i].sent);
    }
}

void maps_free(void *state)
{
    maps_t *maps = state;
    for (size_t i = 0; i < MAPS_BINS; i++) {
        if (maps->bins[i] != NULL)
            free(maps->bins[i]->phases);
        free(maps->bins[i]);
    }
}
