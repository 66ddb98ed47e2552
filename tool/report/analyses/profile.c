/* Sums the sections of the module `profile` over ranks. */
#include "tool/report/analyses/profile.h"

#include "tool/report/base/heap.h"
#include "tool/report/reader/profile_head.h"

#include <stdlib.h>
#include <sys/param.h>

static profile_layer_t *layer_of(profile_t *profile, const profile_layer_t *like)
{
    const uint64_t key[] = {(uintptr_t)like->stack, like->instance};
    bool added;
    profile_layer_t *layer = map_get(&profile->layers, key, sizeof(key), sizeof(*layer), &added);
    layer->stack = like->stack;
    layer->instance = like->instance;
    layer->layer = added ? like->layer : MIN(layer->layer, like->layer);
    layer->phases = MAX(layer->phases, like->phases);
    if (like->first_folded != 0 &&
        (layer->first_folded == 0 || like->first_folded < layer->first_folded))
        layer->first_folded = like->first_folded;
    return layer;
}

static tally_t *tally_of(map_t *tallies, const char *call, const place_t *place, uint64_t phase)
{
    const uint64_t key[] = {(uintptr_t)call, (uintptr_t)place, phase};
    tally_t *tally = map_get(tallies, key, sizeof(key), sizeof(*tally), NULL);
    tally->call = call;
    tally->place = place;
    tally->phase = phase;
    return tally;
}

/* The tallies that the current rank has added to. */
typedef struct touched {
    tally_t **tallies;
    size_t count;
} touched_t;

/* The tallies that a row adds to. */
typedef struct targets {
    tally_t *tallies[5];
} targets_t;

/* NULL if it is cut short. Most ranks of a node have its call, location and phase too. */
static const targets_t *read_row(profile_layer_t *layer, cursor_t *rows, uint64_t *measures,
                                 const process_t *process, const void *scope, pool_t *pool)
{
    static const memo_kind_t kind = {sizeof(targets_t), NULL};
    cursor_t key = *rows;
    cursor_bytes(rows);
    strata_location_t location = cursor_location(rows);
    uint64_t phase = cursor_number(rows);
    key.left -= rows->left;
    for (size_t i = 0; i < MEASURE_LIMIT; i++)
        measures[i] = cursor_number(rows);
    if (rows->failed)
        return NULL;
    bool added;
    targets_t *targets =
        commons_memo(process->payload.commons, &kind, scope, key.at, key.left, &added);
    if (added) {
        const char *call = cursor_text(&key, pool);
        const place_t *place = payload_place(&process->payload, location, call);
        tally_t *site = tally_of(&layer->sites, call, place, 0);
        *targets = (targets_t){{&layer->total, tally_of(&layer->total.phases, NULL, NULL, phase),
                                site, tally_of(&site->phases, NULL, NULL, phase),
                                tally_of(&layer->calls, call, NULL, 0)}};
    }
    return targets;
}

static void add_row(const targets_t *targets, const uint64_t *measures, touched_t *touched)
{
    for (size_t i = 0; i < sizeof(targets->tallies) / sizeof(targets->tallies[0]); i++) {
        tally_t *tally = targets->tallies[i];
        if (!tally->is_pending)
            HEAP_PUSH(touched->tallies, touched->count) = tally;
        tally->is_pending = true;
        for (size_t k = 0; k < MEASURE_LIMIT; k++)
            tally->pending[k] = spread_sum(tally->pending[k], measures[k]);
    }
}

static void settle(tally_t *tally, uint32_t rank)
{
    for (size_t i = 0; i < MEASURE_LIMIT; i++) {
        spread_add(&tally->measures[i], tally->pending[i], rank);
        tally->pending[i] = 0;
    }
    tally->is_pending = false;
    ranks_add(&tally->ranks, rank);
}

static void add_rows(profile_layer_t *layer, cursor_t *rows, const process_t *process, pool_t *pool)
{
    static const memo_kind_t scopes = {1, NULL};
    const void *const key[] = {layer, process->payload.objects};
    bool added;
    const void *scope = commons_memo(process->payload.commons, &scopes, NULL, (const void *)key,
                                     sizeof(key), &added);
    touched_t touched = {0};
    while (rows->left > 0) {
        uint64_t measures[MEASURE_LIMIT];
        const targets_t *targets = read_row(layer, rows, measures, process, scope, pool);
        if (targets != NULL)
            add_row(targets, measures, &touched);
    }
    for (size_t i = 0; i < touched.count; i++)
        settle(touched.tallies[i], process->rank);
    free(touched.tallies);
}

/* Instances are matched over ranks by their order within a stack, since the programs of one job
 * may have chains of different lengths. */
static profile_layer_t identify(const process_t *process, uint64_t layer, pool_t *pool)
{
    profile_layer_t identity = {.stack = pool_text(pool, "default"), .layer = layer};
    if (layer == 0 || layer > process->chain_length)
        return identity;
    const chain_entry_t *own = &process->chain[layer - 1];
    for (const chain_entry_t *entry = process->chain; entry < own; entry++)
        identity.instance += entry->name == own->name && entry->stack == own->stack;
    if (own->stack[0] != '\0')
        identity.stack = own->stack;
    return identity;
}

void profile_add(profile_t *profile, const process_t *process, gaps_t *gaps, pool_t *pool)
{
    rank_time_t time = {.rank = process->rank, .elapsed_ns = process->record.elapsed_ns};
    bool profiled = false;
    cursor_t sections = payload_sections(&process->payload);
    for (section_t section; cursor_section(&sections, "profile", &section);) {
        if (!profile_is_readable(&section) &&
            !gaps_check_version(gaps, process->rank, &section, PROFILE_VERSION, pool))
            continue;
        profile_layer_t header = identify(process, section.layer, pool);
        profile_head_t head = profile_head_read(&section);
        header.phases = head.phases;
        header.first_folded = head.first_folded;
        /* Instances mostly see the same calls, so their times are not added. */
        time.mpi_ns = MAX(time.mpi_ns, head.mpi_ns);
        profiled |= !section.body.failed;
        add_rows(layer_of(profile, &header), &section.body, process, pool);
        if (section.body.failed)
            gaps_add(gaps, process->rank, "hold a profile that is cut short");
    }
    if (profiled && time.elapsed_ns > 0 && time.rank != RANK_UNKNOWN) {
        HEAP_PUSH(profile->times, profile->time_count) = time;
        spread_add(&profile->shares, profile_share(&time), time.rank);
    }
}

static void merge_tallies(map_t *into, const map_t *from);

static void merge_tally(tally_t *into, const tally_t *from)
{
    ranks_merge(&into->ranks, &from->ranks);
    for (size_t i = 0; i < MEASURE_LIMIT; i++)
        spread_merge(&into->measures[i], &from->measures[i]);
    merge_tallies(&into->phases, &from->phases);
}

static void merge_tallies(map_t *into, const map_t *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const tally_t *tally = map_at(from, i);
        merge_tally(tally_of(into, tally->call, tally->place, tally->phase), tally);
    }
}

void profile_merge(profile_t *into, const profile_t *from)
{
    for (size_t i = 0; i < from->layers.count; i++) {
        const profile_layer_t *other = map_at(&from->layers, i);
        profile_layer_t *layer = layer_of(into, other);
        merge_tally(&layer->total, &other->total);
        merge_tallies(&layer->calls, &other->calls);
        merge_tallies(&layer->sites, &other->sites);
    }
    for (size_t i = 0; i < from->time_count; i++)
        HEAP_PUSH(into->times, into->time_count) = from->times[i];
    spread_merge(&into->shares, &from->shares);
}

static void free_tallies(map_t *tallies)
{
    for (size_t i = 0; i < tallies->count; i++) {
        tally_t *tally = map_at(tallies, i);
        ranks_free(&tally->ranks);
        free_tallies(&tally->phases);
    }
    map_free(tallies);
}

void profile_free(profile_t *profile)
{
    for (size_t i = 0; i < profile->layers.count; i++) {
        profile_layer_t *layer = map_at(&profile->layers, i);
        ranks_free(&layer->total.ranks);
        free_tallies(&layer->total.phases);
        free_tallies(&layer->calls);
        free_tallies(&layer->sites);
    }
    map_free(&profile->layers);
    free(profile->times);
}

uint64_t profile_share(const rank_time_t *time)
{
    /* The two times come from different clocks, so the first may be a little the greater. */
    double share = (double)MIN(time->mpi_ns, time->elapsed_ns) / (double)time->elapsed_ns;
    return (uint64_t)(share * SHARE_WHOLE + 0.5);
}
