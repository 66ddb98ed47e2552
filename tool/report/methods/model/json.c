/* The method's part of the JSON report. */
#include "tool/report/methods/model/model.h"

#include "tool/report/writers/json_report.h"

static json_t *node_object(const node_t *node)
{
    json_t *object = json_pack("{s:s}", "call", node->call),
           *place = report_json_place(node->where);
    json_object_update(object, place);
    json_decref(place);
    return object;
}

static json_t *phases_of(const ranking_t *ranking)
{
    json_t *array = json_array();
    for (const ranked_phase_t *at = ranking->phases; at < ranking->phases + ranking->phase_count;
         at++)
        json_array_append_new(array, json_pack("{s:I, s:s, s:f, s:I}", "part", (json_int_t)at->part,
                                               "name", at->name, "deviation", at->deviation, "rank",
                                               (json_int_t)at->rank));
    return array;
}

static json_t *clusters_of(const ranking_t *ranking)
{
    json_t *array = json_array();
    for (size_t i = 0; i < ranking->cluster_count; i++)
        json_array_append_new(array, json_pack("{s:o, s:I}", "ranks",
                                               report_json_ranks(&ranking->clusters[i].ranks),
                                               "centre", (json_int_t)ranking->clusters[i].centre));
    return array;
}

static json_t *ranks_of(const ranking_t *ranking)
{
    json_t *array = json_array();
    for (size_t i = 0; i < ranking->rank_count; i++) {
        const ranked_rank_t *at = &ranking->ranks[i];
        json_array_append_new(
            array, json_pack("{s:I, s:f, s:I, s:f, s:f}", "rank", (json_int_t)at->rank, "score",
                             at->score, "cluster", (json_int_t)at->cluster, "from_centre",
                             at->from_centre, "from_neighbours", at->from_neighbours));
    }
    return array;
}

static json_t *edges_of(const ranked_edges_t *edges)
{
    json_t *array = json_array();
    for (size_t i = 0; i < edges->count; i++) {
        const ranked_edge_t *at = &edges->items[i];
        json_array_append_new(array, json_pack("{s:I, s:f, s:o, s:o, s:f, s:f}", "rank",
                                               (json_int_t)at->rank, "score", at->score, "from",
                                               node_object(&at->from), "to", node_object(&at->to),
                                               "expected_seconds", at->expected / 1e9,
                                               "observed_seconds", at->observed / 1e9));
    }
    return array;
}

void model_write_json(const void *argument, json_t *document, size_t job)
{
    const model_state_t *state = argument;
    const ranking_t *ranking = &state->ranking;
    if (ranking->rank_count == 0)
        return;
    json_t *object = json_object(), *notes = json_array();
    for (size_t i = 0; i < state->note_count; i++)
        json_array_append_new(notes, json_string(state->notes[i]));
    report_json_set(object, "job", job > 0 ? report_json_number(job) : NULL);
    report_json_set(object, "phases_by", json_string(model_division_name(&ranking->division)));
    if (ranking->division.by == CUT_LOOP)
        report_json_set(object, "loop", node_object(&ranking->division.head));
    report_json_set(object, "times",
                    json_string(ranking->metric.histograms ? "histogram" : "gaussian"));
    report_json_set(object, "baselines", report_json_number(state->baselines));
    report_json_set(object, "notes", notes);
    report_json_set(object, "phases", phases_of(ranking));
    report_json_set(object, "part", report_json_number(ranking->shown));
    report_json_set(object, "threshold",
                    ranking->threshold > 0 ? json_real(ranking->threshold) : NULL);
    report_json_set(object, "clusters", clusters_of(ranking));
    report_json_set(object, "ranks", ranks_of(ranking));
    report_json_set(object, "distinguishing", edges_of(&ranking->distinguishing));
    report_json_set(object, "unusual", edges_of(&ranking->unusual));
    json_array_append_new(method_json_array(document, "models"), object);
}
