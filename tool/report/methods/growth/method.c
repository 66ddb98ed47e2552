/* Chooses the baselines, and judges each call site against them. It makes no finding: a program
 * that has changed may well communicate more. */
#include "tool/report/methods/growth/growth.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/growth/pairing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A figure has changed if it lies by this factor outside those of all baselines. */
static const double tolerances[MEASURE_LIMIT] = {
    [MEASURE_COUNT] = 1.05, [MEASURE_BYTES] = 1.05, [MEASURE_NS] = 1.25};

/* And a time, only if the difference on a rank that makes the call is as large as all of these. */
static const double least_ns = 1e7, least_of_run = 0.01, least_start_ns = 1e9;

static double size_ratio(const baseline_t *baseline, uint32_t ranks)
{
    return fabs(log(fmax(world_size(&baseline->summary->world), 1) / fmax(ranks, 1)));
}

/* The baseline with a profile whose size is nearest, or NULL. */
static const baseline_t *nearest(const study_t *study, uint32_t ranks)
{
    const baseline_t *best = NULL;
    for (size_t i = 0; i < study->baseline_count; i++) {
        const baseline_t *other = &study->baselines[i];
        if (other->summary->profile.layers.count > 0 &&
            (best == NULL || size_ratio(other, ranks) < size_ratio(best, ranks)))
            best = other;
    }
    return best;
}

static const map_t *sites_like(const profile_t *profile, const profile_layer_t *layer)
{
    static const map_t none;
    for (size_t i = 0; i < profile->layers.count; i++) {
        const profile_layer_t *other = map_at(&profile->layers, i);
        if (other->stack == layer->stack && other->instance == layer->instance)
            return &other->sites;
    }
    return &none;
}

static void add_pair(growth_t *growth, const profile_layer_t *layer, const pairing_t *pair)
{
    const tally_t *gone = pair->now == NULL ? pair->then : NULL;
    const void *const key[] = {pair->now, gone ? layer : NULL, gone ? gone->call : NULL,
                               gone ? gone->place : NULL};
    compared_t *site = map_get(&growth->sites, key, sizeof(key), sizeof(*site), NULL);
    site->layer = layer;
    site->now = pair->now;
    if (pair->then == NULL)
        return;
    site->then = site->then != NULL ? site->then : pair->then;
    site->guessed |= pair->guessed;
    for (size_t i = 0; i < MEASURE_LIMIT; i++) {
        double value = (double)pair->then->measures[i].sum;
        site->mean[i] += value / (double)growth->baseline_count;
        site->least[i] = site->sightings > 0 ? fmin(site->least[i], value) : value;
        site->most[i] = fmax(site->most[i], value);
    }
    site->sightings++;
}

const compared_t *growth_of(const growth_t *growth, const tally_t *site)
{
    const void *const key[] = {site, NULL, NULL, NULL};
    return map_find(&growth->sites, key, sizeof(key));
}

static void add_baseline(growth_t *growth, const profile_t *profile, const summary_t *baseline)
{
    growth->baseline_elapsed_ns +=
        (double)baseline->world.elapsed_ns / (double)growth->baseline_count;
    for (size_t i = 0; i < profile->layers.count; i++) {
        const profile_layer_t *layer = map_at(&profile->layers, i);
        size_t count;
        pairing_t *pairs = pair_sites(sites_like(&baseline->profile, layer), &layer->sites, &count);
        for (size_t k = 0; k < count; k++)
            add_pair(growth, layer, &pairs[k]);
        free(pairs);
    }
}

static void judge(const growth_t *growth, compared_t *site)
{
    double scale = (double)growth->ranks / growth->baseline_ranks;
    site->gained_ns =
        (growth_now(site, MEASURE_NS) - scale * site->mean[MEASURE_NS]) / growth->ranks;
    if (site->now == NULL || site->then == NULL) {
        site->shift = site->now == NULL ? SHIFT_VANISHED : SHIFT_NEW;
        return;
    }
    double floor_ns = fmax(profile_is_start_or_end(site->now) ? least_start_ns : least_ns,
                           least_of_run * growth->baseline_elapsed_ns) *
                      (double)site->now->measures[MEASURE_NS].samples;
    bool grew = false, shrank = false;
    for (measure_t i = 0; i < MEASURE_LIMIT; i++) {
        double now = growth_now(site, i), margin = i == MEASURE_NS ? floor_ns : 0;
        double most = scale * site->most[i];
        double least = site->sightings < growth->baseline_count ? 0 : scale * site->least[i];
        site->grew[i] = now > fmax(most * tolerances[i], most + margin);
        grew |= site->grew[i];
        shrank |= now < fmin(least / tolerances[i], least - margin);
    }
    site->shift = grew ? SHIFT_GREW : shrank ? SHIFT_SHRANK : SHIFT_NONE;
}

static int by_gain(const void *left, const void *right)
{
    const compared_t *a = *(const compared_t *const *)left, *b = *(const compared_t *const *)right;
    int order = ORDER(b->gained_ns, a->gained_ns);
    order = order != 0 ? order : ORDER(a->layer->layer, b->layer->layer);
    order = order != 0 ? order : place_compare(growth_site(a)->place, growth_site(b)->place);
    return order != 0 ? order : strcmp(growth_site(a)->call, growth_site(b)->call);
}

static void judge_all(growth_t *growth)
{
    bool guessed = false, common = false;
    for (size_t i = 0; i < growth->sites.count; i++) {
        compared_t *site = map_at(&growth->sites, i);
        judge(growth, site);
        if (site->shift != SHIFT_NONE)
            HEAP_PUSH(growth->changed, growth->changed_count) = site;
        guessed |= site->guessed;
        common |= site->now != NULL && site->then != NULL && !profile_is_start_or_end(site->now);
    }
    heap_sort(growth->changed, growth->changed_count, sizeof(const compared_t *), by_gain);
    if (guessed)
        growth->note = "some call sites have no lines, and were paired by their calls and figures. "
                       "Build with -g, and record the baseline with `strata run`, or merge it "
                       "before its program is rebuilt";
    else if (!common && growth->changed_count > 0)
        growth->note = "no call site is in both runs: are they of one program?";
}

static void conclude(void *state, conclusion_t *conclusion)
{
    growth_t *growth = state;
    const study_t *study = conclusion->study;
    const summary_t *summary = conclusion->summary;
    growth->ranks = world_size(&summary->world);
    if (study->baseline_count == 0 || summary->world.spawned || growth->ranks == 0 ||
        summary->profile.layers.count == 0)
        return;
    const baseline_t *model = nearest(study, growth->ranks);
    growth->baseline_ranks = model != NULL ? world_size(&model->summary->world) : 0;
    if (growth->baseline_ranks == 0) {
        growth->note = "the profile was not compared, as no baseline ran with the module `profile`";
        return;
    }

    const summary_t **chosen = heap_zeroed(study->baseline_count * sizeof(const summary_t *));
    for (const baseline_t *at = study->baselines; at < study->baselines + study->baseline_count;
         at++) {
        if (at->summary->profile.layers.count == 0 ||
            world_size(&at->summary->world) != growth->baseline_ranks)
            continue;
        chosen[growth->baseline_count] = at->summary;
        HEAP_PUSH(growth->baselines, growth->baseline_count) = at->directory;
        if (at->outcome != OUTCOME_FINISHED || conclusion->outcome != OUTCOME_FINISHED)
            growth->note = "not all of these runs finished, so their figures are of parts";
    }
    growth->elapsed_ns = (double)summary->world.elapsed_ns;
    for (size_t i = 0; i < growth->baseline_count; i++)
        add_baseline(growth, &summary->profile, chosen[i]);
    free(chosen);
    judge_all(growth);
}

static void free_state(void *state)
{
    growth_t *growth = state;
    free(growth->baselines);
    free(growth->changed);
    map_free(&growth->sites);
}

/* Its text follows the profile's tables, whose writer calls for it. */
const method_t method_growth = {.name = "growth",
                                .order = 80,
                                .size = sizeof(growth_t),
                                .conclude = conclude,
                                .free = free_state,
                                .json = growth_write_json};
