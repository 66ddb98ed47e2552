/* The share that was traced, and each broken message's intent and flow, as text and as a picture.
 */
#include "tool/report/base/heap.h"
#include "tool/report/methods/flow/flow.h"

#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 6
};

static void write_share(const flow_state_t *state, page_t *page)
{
    const uint64_t *counts = state->counts;
    char *text = NULL;
    if (counts[FLOW_MESSAGE_BYTES] > 0)
        heap_append(
            &text, "Traced: %s of %s in messages (%s verified, %s right but untraced, %s broken)",
            page_percent(page, (double)counts[FLOW_MESSAGE_BYTES_TRACED],
                         (double)counts[FLOW_MESSAGE_BYTES]),
            page_bytes(page, counts[FLOW_MESSAGE_BYTES]), page_count(page, counts[FLOW_VERIFIED]),
            page_count(page, flow_untraced_messages(state)), page_count(page, counts[FLOW_BROKEN]));
    if (counts[FLOW_BLOCK_BYTES] > 0)
        heap_append(&text, "%s %s of %s in collectives", text != NULL ? "," : "Traced:",
                    page_percent(page, (double)counts[FLOW_BLOCK_BYTES_TRACED],
                                 (double)counts[FLOW_BLOCK_BYTES]),
                    page_bytes(page, counts[FLOW_BLOCK_BYTES]));
    if (text == NULL)
        return;
    page_paragraph(page, 0, pool_take(page->pool, text));
    const char *reason = flow_fallback_reason(state);
    if (reason != NULL)
        page_paragraph(page, 0,
                       pool_format(page->pool,
                                   "For the other bytes the check fell back to content: %s.",
                                   reason));
}

static const char *verdict_on(const flow_dossier_t *dossier, size_t index)
{
    return index + 1 == dossier->bad                              ? "first bad"
           : &dossier->hops[index] == flow_last_good_hop(dossier) ? "last good"
                                                                  : "";
}

static void write_hops(const flow_dossier_t *dossier, page_t *page)
{
    static const char *const heading[COLUMNS] = {"Rank", "Bytes", "From", "To", "Hop", ""};
    const char **cells = heap_zeroed((dossier->hop_count + 1) * sizeof(heading)), **cell = cells;
    for (size_t i = 0; i < COLUMNS; i++)
        *cell++ = heading[i];
    for (size_t i = 0; i < dossier->hop_count; i++) {
        const flow_hop_t *hop = &dossier->hops[i];
        *cell++ = pool_format(page->pool, "%u", hop->rank);
        *cell++ = page_count(page, hop->bytes);
        *cell++ = flow_space_phrase(hop->from.space, true);
        *cell++ = flow_space_phrase(hop->to.space, false);
        *cell++ = flow_hop_phrase(hop, page->pool);
        *cell++ = verdict_on(dossier, i);
    }
    page_table(page, "lrllll", cells, dossier->hop_count + 1);
    free(cells);
}

static const char *side_with_place(const page_t *page, const json_t *recipe, const char *side,
                                   const place_t *place)
{
    return pool_format(page->pool, "%s%s%s", flow_side_phrase(recipe, side, page->pool),
                       place != NULL ? ", at " : "",
                       place != NULL ? page_place(page, place, false) : "");
}

static void write_dossier(const flow_dossier_t *dossier, page_t *page)
{
    json_t *recipe = flow_recipe(dossier);
    fputc('\n', page->out);
    page_styled(page, STYLE_HEADING, "Broken flow:");
    fprintf(page->out, " %s\n", flow_damage_phrase(dossier, page->pool));
    fprintf(page->out, "  from %s\n", side_with_place(page, recipe, "send", dossier->send_place));
    fprintf(page->out, "  to   %s\n",
            side_with_place(page, recipe, "receive", dossier->receive_place));
    if (dossier->hop_count > 0)
        write_hops(dossier, page);
    json_decref(recipe);
}

void flow_text(const void *memory, page_t *page)
{
    const flow_state_t *state = memory;
    write_share(state, page);
    size_t shown = page_limit(page, state->shown_count, 1, 2);
    for (size_t i = 0; i < shown; i++)
        write_dossier(state->shown[i], page);
    if (state->reproducible)
        page_paragraph(page, 0,
                       "`strata reproduce` writes a small program with the failing operation.");
}

/* Node 0 is the send buffer, and node 1 the receive buffer; hop N leads from 2N+2 to 2N+3. */
static void draw_hops(const flow_dossier_t *dossier, dot_t *dot)
{
    pool_t *pool = dot->page.pool;
    uint64_t last = 0;
    const char *last_space = "buffer";
    for (size_t i = 0; i < dossier->hop_count; i++) {
        const flow_hop_t *hop = &dossier->hops[i];
        uint64_t from = last, to = strcmp(hop->to.space, "buffer") == 0 ? 1 : 2 * i + 3;
        if (strcmp(hop->from.space, last_space) != 0) {
            from = 2 * i + 2;
            dot_node(dot, from, flow_space_phrase(hop->from.space, true), NULL, NULL);
            dot_edge(dot, last, from, NULL, "style=dotted");
        }
        if (to != 1)
            dot_node(dot, to, flow_space_phrase(hop->to.space, false), NULL, NULL);
        const char *label = pool_format(pool, "%s, rank %u", flow_hop_phrase(hop, pool), hop->rank);
        dot_edge(dot, from, to,
                 pool_format(pool, "%s%s%s", label, verdict_on(dossier, i)[0] != '\0' ? ": " : "",
                             verdict_on(dossier, i)),
                 i + 1 == dossier->bad ? "color=red, fontcolor=red, penwidth=2" : NULL);
        last = to;
        last_space = hop->to.space;
    }
    if (last > 1)
        dot_edge(dot, last, 1, NULL, "style=dotted");
}

static void draw_side(dot_t *dot, uint64_t node, const json_t *recipe, const char *side,
                      const place_t *place)
{
    char *label = heap_format("%s\n%s", flow_side_phrase(recipe, side, dot->page.pool),
                              place != NULL ? page_place(&dot->page, place, true) : "");
    dot_node(dot, node, label, node == 0 ? dot_class_colour(0) : DOT_FAULT_COLOUR, NULL);
    free(label);
}

void flow_dot(const void *memory, dot_t *dot)
{
    const flow_state_t *state = memory;
    for (size_t i = 0; i < state->shown_count; i++) {
        const flow_dossier_t *dossier = state->shown[i];
        json_t *recipe = flow_recipe(dossier);
        dot_begin(dot, pool_format(dot->page.pool, "Broken flow: %s",
                                   flow_damage_phrase(dossier, dot->page.pool)));
        draw_side(dot, 0, recipe, "send", dossier->send_place);
        draw_side(dot, 1, recipe, "receive", dossier->receive_place);
        dot_edge(dot, 0, 1, "intent", "style=dashed, color=gray40");
        draw_hops(dossier, dot);
        dot_end(dot);
        json_decref(recipe);
    }
}
