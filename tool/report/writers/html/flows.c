/* The way of each broken message, hop by hop. */
#include "tool/report/writers/html/html.h"

#include "tool/report/methods/flow/flow.h"

enum {
    FLOW_LIMIT = 10,
    HOP_LIMIT = 64,
};

static json_t *hops_data(const flow_dossier_t *dossier, pool_t *pool)
{
    const flow_hop_t *last_good = flow_last_good_hop(dossier);
    json_t *hops = json_array();
    for (size_t i = 0; i < dossier->hop_count; i++) {
        const flow_hop_t *hop = &dossier->hops[i];
        bool bad = i + 1 == dossier->bad;
        if (i < HOP_LIMIT || bad || hop == last_good)
            json_array_append_new(hops, json_pack("{s:s, s:I, s:o, s:s, s:s, s:b, s:b}", "by",
                                                  flow_hop_phrase(hop, pool), "rank",
                                                  (json_int_t)hop->rank, "bytes",
                                                  report_json_number(hop->bytes), "from",
                                                  flow_space_phrase(hop->from.space, true), "to",
                                                  flow_space_phrase(hop->to.space, false), "bad",
                                                  bad, "lastGood", hop == last_good));
    }
    return hops;
}

static json_t *side_data(const page_t *page, const json_t *recipe, const char *side,
                         const place_t *place)
{
    return json_pack("{s:s, s:s*}", "what", flow_side_phrase(recipe, side, page->pool), "where",
                     html_place(page, place));
}

json_t *html_flows(const sheet_t *sheet)
{
    const flow_state_t *state = summary_peek(sheet->summary, &method_flow);
    const page_t *page = &sheet->page;
    if (state->shown_count == 0)
        return NULL;
    json_t *flows = json_array();
    for (size_t i = 0; i < state->shown_count && i < FLOW_LIMIT; i++) {
        const flow_dossier_t *dossier = state->shown[i];
        json_t *recipe = flow_recipe(dossier);
        json_array_append_new(
            flows, json_pack("{s:s, s:o, s:o, s:o, s:o}", "damage",
                             flow_damage_phrase(dossier, page->pool), "send",
                             side_data(page, recipe, "send", dossier->send_place), "receive",
                             side_data(page, recipe, "receive", dossier->receive_place), "hops",
                             hops_data(dossier, page->pool), "hopCount",
                             report_json_number(dossier->hop_count)));
        json_decref(recipe);
    }
    return json_pack("{s:o, s:o}", "messages", flows, "count",
                     report_json_number(state->shown_count));
}
