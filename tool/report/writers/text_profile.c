/* Writes the profile's part of the text report. */
#include "tool/report/writers/text_report.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/growth/growth.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    FEW_RANKS = 4,
    SOME_RANKS = 32,
    TOP_SITES = 3,
    BAR_WIDTH = 25,
};

/* How much of the profile is shown. */
typedef enum show {
    SHOW_TOP,    /* the dearest call sites */
    SHOW_TABLES, /* the start of each table */
    SHOW_WHOLE,
} show_t;

typedef struct cells {
    const char **items;
    size_t count;
} cells_t;

static void add(cells_t *cells, const char *text)
{
    HEAP_PUSH(cells->items, cells->count) = text;
}

static void add_all(cells_t *cells, const char *const *texts)
{
    for (; *texts != NULL; texts++)
        add(cells, *texts);
}

static const char *share_text(const page_t *page, double share)
{
    return page_percent(page, share, SHARE_WHOLE);
}

static void write_rank_table(const page_t *page, const profile_t *profile)
{
    cells_t cells = {0};
    add_all(&cells, (const char *[]){"Rank", "Elapsed", "In MPI", "Share", "", NULL});
    for (size_t i = 0; i < profile->time_count; i++) {
        const rank_time_t *time = &profile->times[i];
        uint64_t share = profile_share(time);
        char bar[BAR_WIDTH + 1] = {0};
        for (uint64_t k = 0; k < BAR_WIDTH; k++)
            bar[k] = (2 * k + 1) * SHARE_WHOLE <= 2 * share * BAR_WIDTH ? '#' : '.';
        add(&cells, pool_format(page->pool, "%" PRIu32, time->rank));
        add(&cells, page_time(page, (double)time->elapsed_ns));
        add(&cells, page_time(page, (double)time->mpi_ns));
        add(&cells, share_text(page, (double)share));
        add(&cells, pool_text(page->pool, bar));
    }
    page_table(page, "lrrrl", cells.items, profile->time_count + 1);
    free(cells.items);
}

void report_text_shares(const page_t *page, const job_t *job)
{
    const profile_t *profile = &job->summary.profile;
    const spread_t *shares = &profile->shares;
    if (profile->time_count == 0)
        return;
    fprintf(page->out, "Time in MPI: %s", share_text(page, spread_mean(shares)));
    if (profile->time_count > 1)
        fprintf(page->out, " on average, from %s (rank %" PRIu32 ") to %s (rank %" PRIu32 ")",
                share_text(page, (double)shares->min), shares->min_rank,
                share_text(page, (double)shares->max), shares->max_rank);
    fputc('\n', page->out);
}

static void add_sums(cells_t *cells, const page_t *page, const tally_t *tally, uint64_t whole_ns)
{
    double ns = (double)tally->measures[MEASURE_NS].sum;
    add(cells, page_count(page, tally->measures[MEASURE_COUNT].sum));
    add(cells, page_bytes(page, tally->measures[MEASURE_BYTES].sum));
    add(cells, page_time(page, ns));
    add(cells, page_percent(page, ns, (double)whole_ns));
}

static void add_spread(cells_t *cells, const page_t *page, const tally_t *tally)
{
    const spread_t *ns = &tally->measures[MEASURE_NS];
    add(cells, page_time(page, (double)ns->min));
    add(cells, page_time(page, spread_mean(ns)));
    add(cells, page_time(page, (double)ns->max));
    add(cells,
        ns->max_rank != RANK_UNKNOWN ? pool_format(page->pool, "%" PRIu32, ns->max_rank) : "-");
}

static const char *phase_name(const page_t *page, const profile_layer_t *layer, uint64_t phase)
{
    if (layer->first_folded != 0 && phase >= layer->first_folded)
        return pool_format(page->pool, "%" PRIu64 "-%" PRIu64, phase, layer->phases - 1);
    return pool_format(page->pool, "%" PRIu64, phase);
}

/* One row for each of the first `shown` tallies, which are calls, sites or phases. */
static void write_table(const page_t *page, const profile_layer_t *layer, const char *title,
                        const map_t *tallies, size_t shown)
{
    bool sites = tallies == &layer->sites;
    bool spread = !sites || page->detail == DETAIL_ALL;
    bool whole = shown == tallies->count;
    const tally_t **sorted = tallies == &layer->total.phases && whole ? profile_by_phase(tallies)
                                                                      : profile_by_time(tallies);
    cells_t cells = {0};
    add(&cells, whole ? title
                      : pool_format(page->pool, "%s (%zu of %s)", title, shown,
                                    page_count(page, tallies->count)));
    add_all(&cells, (const char *[]){"Count", "Bytes", "Time", "Share", NULL});
    if (spread)
        add_all(&cells, (const char *[]){"Min/rank", "Mean", "Max", "Max on", NULL});
    if (sites)
        add(&cells, "Where");

    for (size_t i = 0; i < shown; i++) {
        const tally_t *tally = sorted[i];
        add(&cells, tally->call != NULL ? tally->call : phase_name(page, layer, tally->phase));
        add_sums(&cells, page, tally, layer->total.measures[MEASURE_NS].sum);
        if (spread)
            add_spread(&cells, page, tally);
        if (sites)
            add(&cells, page_place(page, tally->place, page->detail != DETAIL_ALL));
    }
    const char *site_columns = spread ? "lrrrrrrrrl" : "lrrrrl";
    if (shown > 0)
        page_table(page, sites ? site_columns : "lrrrrrrrr", cells.items, shown + 1);
    free(cells.items);
    free(sorted);
}

static void write_sites_by_phase(const page_t *page, const profile_layer_t *layer)
{
    cells_t cells = {0};
    size_t rows = 1;
    add_all(&cells, (const char *[]){"Call site", "Phase", "Count", "Bytes", "Time", "Share",
                                     "Where", NULL});
    const tally_t **sites = profile_by_time(&layer->sites);
    for (size_t i = 0; i < layer->sites.count; i++) {
        const tally_t **phases = profile_by_phase(&sites[i]->phases);
        for (size_t k = 0; k < sites[i]->phases.count; k++, rows++) {
            add(&cells, k == 0 ? sites[i]->call : "");
            add(&cells, phase_name(page, layer, phases[k]->phase));
            add_sums(&cells, page, phases[k], layer->total.measures[MEASURE_NS].sum);
            add(&cells, k == 0 ? page_place(page, sites[i]->place, false) : "");
        }
        free(phases);
    }
    page_table(page, "lrrrrrl", cells.items, rows);
    free(sites);
    free(cells.items);
}

/* Starting and ending MPI is no part of the time in MPI, and nothing to tune. */
static void write_top_sites(const page_t *page, const profile_layer_t *layer)
{
    cells_t cells = {0};
    size_t rows = 0;
    add_all(&cells,
            (const char *[]){"Most time in", "Count", "Bytes", "Time", "Share", "Where", NULL});
    const tally_t **sites = profile_by_time(&layer->sites);
    uint64_t whole_ns = 0;
    for (size_t i = 0; i < layer->sites.count; i++)
        if (!profile_is_start_or_end(sites[i]))
            whole_ns = spread_sum(whole_ns, sites[i]->measures[MEASURE_NS].sum);
    for (size_t i = 0; i < layer->sites.count && rows < TOP_SITES; i++) {
        if (profile_is_start_or_end(sites[i]))
            continue;
        add(&cells, sites[i]->call);
        add_sums(&cells, page, sites[i], whole_ns);
        add(&cells, page_place(page, sites[i]->place, true));
        rows++;
    }
    if (rows > 0)
        page_table(page, "lrrrrl", cells.items, rows + 1);
    free(sites);
    free(cells.items);
}

static size_t rows_of(page_t *page, show_t show, size_t count, size_t brief, size_t screen)
{
    return show == SHOW_WHOLE ? count : page_limit(page, count, brief, screen);
}

/* The layers of a job share the screen. */
static void write_layer(page_t *page, const profile_layer_t *layer, show_t show, bool alone)
{
    size_t few = alone ? 5 : 3;
    const map_t *phases = &layer->total.phases;
    write_table(page, layer, "Call", &layer->calls,
                rows_of(page, show, layer->calls.count, few, alone ? 7 : few));
    write_table(page, layer, "Call site", &layer->sites,
                rows_of(page, show, layer->sites.count, few, alone ? 8 : few));
    if (phases->count > 1)
        write_table(page, layer, "Phase", phases, rows_of(page, show, phases->count, 0, few));
    if (phases->count > 1 && page->detail == DETAIL_ALL)
        write_sites_by_phase(page, layer);
}

static void write_layers(page_t *page, const profile_t *profile, show_t show)
{
    const profile_layer_t **layers = profile_layers(profile);
    size_t count = profile->layers.count, shown = rows_of(page, show, count, 2, 3);
    for (size_t i = 0; i < shown; i++) {
        if (count > 1) {
            fputc('\n', page->out);
            page_styled(page, STYLE_HEADING,
                        pool_format(page->pool, "Stack %s, layer %" PRIu64 " (profile %zu of %zu)",
                                    layers[i]->stack, layers[i]->layer, i + 1, count));
            fputc('\n', page->out);
        }
        if (show == SHOW_TOP)
            write_top_sites(page, layers[i]);
        else
            write_layer(page, layers[i], show, count == 1);
    }
    free(layers);
}

void report_text_profile(page_t *page, const job_t *job, bool whole)
{
    const profile_t *profile = &job->summary.profile;
    const growth_t *growth = summary_peek(&job->summary, &method_growth);
    /* Every preset has `hang`. Whoever names `profile` without it wants the profile. */
    show_t show = whole || page->detail == DETAIL_ALL             ? SHOW_WHOLE
                  : world_has_module(&job->summary.world, "hang") ? SHOW_TOP
                                                                  : SHOW_TABLES;
    bool beside_the_point = job->outcome >= OUTCOME_KILLED || growth->baseline_count > 0 ||
                            page->squeeze >= SQUEEZE_LISTS;
    page->shortened |= show == SHOW_TOP && profile->layers.count > 0;
    if (show != SHOW_TOP && profile->time_count > 1 &&
        page_limit(page, profile->time_count, 0, whole ? SOME_RANKS : FEW_RANKS) ==
            profile->time_count)
        write_rank_table(page, profile);
    if (show != SHOW_TOP || !beside_the_point)
        write_layers(page, profile, show);
    growth_write_text(growth, page, show == SHOW_WHOLE);
}
