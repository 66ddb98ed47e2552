/* The profile by call site and by call, with what has changed since the baselines. */
#include "tool/report/writers/html/html.h"

#include "tool/report/methods/growth/growth.h"

#include <stdlib.h>

enum {
    ROW_LIMIT = 500,    /* of each table, shared among the instances of the module */
    CHANGE_LIMIT = 100, /* these are shown whatever their time */
};

typedef struct listing {
    const sheet_t *sheet;
    const growth_t *growth;
    json_t *rows;
} listing_t;

static const char *layer_name(const sheet_t *sheet, const profile_layer_t *layer)
{
    const profile_t *profile = &sheet->summary->profile;
    if (profile_has_twin(profile, layer))
        return pool_format(sheet->page.pool, "%s, layer %ju", layer->stack,
                           (uintmax_t)layer->layer);
    return profile->layers.count > 1 ? layer->stack : NULL;
}

static void add_figures(json_t *row, const tally_t *tally)
{
    const spread_t *ns = &tally->measures[MEASURE_NS];
    report_json_set(row, "count", report_json_number(tally->measures[MEASURE_COUNT].sum));
    report_json_set(row, "bytes", report_json_number(tally->measures[MEASURE_BYTES].sum));
    report_json_set(row, "ns", report_json_number(ns->sum));
    report_json_set(row, "least", report_json_number(ns->min));
    report_json_set(row, "most", report_json_number(ns->max));
    if (ns->max_rank != RANK_UNKNOWN)
        report_json_set(row, "mostOn", json_integer(ns->max_rank));
}

static void add_change(json_t *row, const compared_t *site)
{
    static const char *const names[] = {
        [MEASURE_COUNT] = "calls", [MEASURE_BYTES] = "bytes", [MEASURE_NS] = "time"};
    report_json_set(row, "change", json_string(growth_shift_name(site->shift)));
    if (site->shift == SHIFT_NONE)
        return;
    json_t *grew = json_array();
    for (size_t i = 0; i < MEASURE_LIMIT; i++)
        if (site->grew[i])
            json_array_append_new(grew, json_string(names[i]));
    report_json_set(row, "grew", grew);
    report_json_set(row, "gained", json_real(site->gained_ns));
    if (site->then != NULL)
        report_json_set(row, "before",
                        json_pack("{s:o, s:o, s:o}", "count",
                                  html_figure(site->mean[MEASURE_COUNT]), "bytes",
                                  html_figure(site->mean[MEASURE_BYTES]), "ns",
                                  html_figure(site->mean[MEASURE_NS])));
}

/* `site` is NULL if the tally was not compared. */
static void add_row(listing_t *listing, const profile_layer_t *layer, const tally_t *tally,
                    const compared_t *site)
{
    json_t *row = json_pack("{s:s, s:s*, s:s*}", "call", tally->call, "where",
                            html_place(&listing->sheet->page, tally->place), "stack",
                            layer_name(listing->sheet, layer));
    if (site == NULL || site->now != NULL)
        add_figures(row, tally);
    if (site != NULL)
        add_change(row, site);
    json_array_append_new(listing->rows, row);
}

static bool is_listed_as_change(const growth_t *growth, const compared_t *site)
{
    for (size_t i = 0; site != NULL && i < growth->changed_count && i < CHANGE_LIMIT; i++)
        if (growth->changed[i] == site)
            return true;
    return false;
}

static json_t *table_data(const sheet_t *sheet, const growth_t *growth, bool by_site)
{
    const profile_t *profile = &sheet->summary->profile;
    const profile_layer_t **layers = profile_layers(profile);
    listing_t listing = {sheet, growth, json_array()};
    size_t omitted = 0;
    double total = 0;
    for (size_t i = 0; by_site && i < growth->changed_count && i < CHANGE_LIMIT; i++)
        add_row(&listing, growth->changed[i]->layer, growth_site(growth->changed[i]),
                growth->changed[i]);
    for (size_t i = 0; i < profile->layers.count; i++) {
        const map_t *tallies = by_site ? &layers[i]->sites : &layers[i]->calls;
        const tally_t **sorted = profile_by_time(tallies);
        total += (double)layers[i]->total.measures[MEASURE_NS].sum;
        for (size_t k = 0; k < tallies->count; k++) {
            const compared_t *site = by_site ? growth_of(growth, sorted[k]) : NULL;
            if (is_listed_as_change(growth, site))
                continue;
            if (k * profile->layers.count < ROW_LIMIT)
                add_row(&listing, layers[i], sorted[k], site);
            else
                omitted++;
        }
        free(sorted);
    }
    free(layers);
    return json_pack("{s:o, s:o, s:f}", "rows", listing.rows, "omitted",
                     report_json_number(omitted), "ns", total);
}

json_t *html_profile(const sheet_t *sheet)
{
    const profile_t *profile = &sheet->summary->profile;
    const growth_t *growth = summary_peek(sheet->summary, &method_growth);
    if (profile->layers.count == 0)
        return NULL;
    json_t *data = json_pack("{s:o, s:o, s:s*}", "sites", table_data(sheet, growth, true), "calls",
                             table_data(sheet, growth, false), "note", growth->note);
    if (profile->shares.samples > 0)
        report_json_set(data, "share", json_real(spread_mean(&profile->shares) / SHARE_WHOLE));
    if (growth->sites.count > 0)
        report_json_set(data, "baseline",
                        json_pack("{s:o, s:I, s:f}", "runs",
                                  report_json_number(growth->baseline_count), "ranks",
                                  (json_int_t)growth->baseline_ranks, "ns",
                                  growth->baseline_elapsed_ns));
    return data;
}
