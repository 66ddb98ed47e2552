/* The heat map and the communication matrix, by bins of `width` ranks. */
#include "tool/report/writers/html/html.h"

#include "tool/report/methods/maps/maps.h"

#include <sys/param.h>

static size_t bin_count(const sheet_t *sheet, const maps_t *maps)
{
    uint32_t size = MAX(world_size(&sheet->summary->world), 1);
    return MIN(((size_t)(size - 1) >> maps->shift) + 1, MAPS_BINS);
}

/* The most that a rank spent outside MPI, and the mean inside. For a wider bin also that rank's
 * place in it, and the mean outside. */
static json_t *heat_cell(const maps_t *maps, size_t index, size_t phase)
{
    const rank_bin_t *bin = maps->bins[index];
    if (bin == NULL || phase >= bin->phase_count || bin->phases[phase].outside.samples == 0)
        return json_null();
    const spread_t *outside = &bin->phases[phase].outside;
    json_t *cell = json_pack("[f, f]", (double)outside->max,
                             (double)bin->phases[phase].inside / (double)outside->samples);
    if (maps->shift > 0) {
        json_array_append_new(cell, json_integer(outside->max_rank % (1U << maps->shift)));
        json_array_append_new(cell, json_real(spread_mean(outside)));
    }
    return cell;
}

json_t *html_heat(const sheet_t *sheet)
{
    const maps_t *maps = summary_peek(sheet->summary, &method_maps);
    size_t bins = bin_count(sheet, maps), phases = 0;
    for (size_t i = 0; i < bins; i++)
        phases = MAX(phases, maps->bins[i] != NULL ? maps->bins[i]->phase_count : 0);
    if (phases == 0)
        return NULL;
    json_t *rows = json_array();
    for (size_t phase = 0; phase < phases; phase++) {
        json_t *row = json_array();
        for (size_t i = 0; i < bins; i++)
            json_array_append_new(row, heat_cell(maps, i, phase));
        json_array_append_new(rows, row);
    }
    return json_pack("{s:I, s:o, s:o}", "width", (json_int_t)1 << maps->shift, "phases",
                     report_json_number(maps->phases), "rows", rows);
}

static json_t *traffic_data(size_t from, size_t to, traffic_t sent)
{
    return json_pack("[I, I, o, o]", (json_int_t)from, (json_int_t)to,
                     report_json_number(sent.messages), report_json_number(sent.bytes));
}

json_t *html_matrix(const sheet_t *sheet)
{
    const maps_t *maps = summary_peek(sheet->summary, &method_maps);
    if (maps->pair_count == 0)
        return NULL;
    size_t bins = bin_count(sheet, maps);
    json_t *cells = json_array(), *pairs = json_array();
    for (size_t from = 0; from < bins; from++)
        for (size_t to = 0; maps->bins[from] != NULL && to < bins; to++)
            if (maps->bins[from]->sent[to].messages > 0)
                json_array_append_new(cells, traffic_data(from, to, maps->bins[from]->sent[to]));
    for (const rank_pair_t *pair = maps->heaviest; pair < maps->heaviest + maps->pair_count; pair++)
        json_array_append_new(pairs, traffic_data(pair->sender, pair->receiver, pair->sent));
    return json_pack("{s:I, s:I, s:o, s:o}", "width", (json_int_t)1 << maps->shift, "bins",
                     (json_int_t)bins, "cells", cells, "pairs", pairs);
}
