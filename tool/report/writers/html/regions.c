/* For a run in which `model` found an anomaly: the ranks and the code that stand out. */
#include "tool/report/writers/html/html.h"

#include "tool/report/methods/model/model.h"

enum {
    ROW_LIMIT = 5
};

static json_t *call_data(const page_t *page, const node_t *node)
{
    return json_pack("{s:s*, s:s*}", "call", node->call, "where", html_place(page, node->where));
}

json_t *html_regions(const sheet_t *sheet)
{
    const model_state_t *state = summary_peek(sheet->summary, &method_model);
    const ranked_edges_t *edges = &state->ranking.unusual;
    if (state->anomalies == 0)
        return NULL;
    json_t *regions = json_array();
    for (size_t i = 0; i < edges->count && i < ROW_LIMIT; i++) {
        const ranked_edge_t *edge = &edges->items[i];
        /* What is tiny beside the first is noise. */
        if (edge->observed - edge->expected <
            (edges->items->observed - edges->items->expected) / 50)
            continue;
        json_array_append_new(
            regions, json_pack("{s:I, s:o, s:o, s:f, s:f, s:s*}", "rank", (json_int_t)edge->rank,
                               "from", call_data(&sheet->page, &edge->from), "to",
                               call_data(&sheet->page, &edge->to), "usual", edge->expected,
                               "longest", edge->observed, "phase", state->ranking.shown_name));
    }
    return html_unless_empty(regions);
}
