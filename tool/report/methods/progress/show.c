/* Shows the progress-dependence graph as a table, as JSON and as a picture. */
#include "tool/report/methods/progress/show.h"

#include "tool/report/base/heap.h"
#include "tool/report/writers/json_report.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    COLUMNS = 4
};

const char *order_show_call(const node_t *node, const page_t *page, bool narrow)
{
    const station_t *station = node->station;
    if (station->where == NULL)
        return station->call;
    return pool_format(page->pool, "%s at %s", station->call,
                       page_place(page, station->where, narrow));
}

const char *order_show_position(const party_t *party, const page_t *page, bool narrow)
{
    static const char *const words[] = {
        [GRAPH_AFTER] = "after", [GRAPH_INSIDE] = "in", [GRAPH_SENDING] = "in a send after"};
    const node_t *node = party->at.node;
    return pool_format(page->pool, "%s %s",
                       node->station->polls ? "in or after" : words[party->stance],
                       order_show_call(node, page, narrow));
}

/* How often each of the ranks has made its latest call. 0 if that means nothing. */
static uint64_t visits_of(const party_t *party)
{
    return party->at.node->station->polls ? 0 : party->at.count;
}

/* The caller frees the set. */
static ranks_t ranks_below(const order_t *order, const rung_t *rung)
{
    ranks_t ranks = {0};
    for (size_t i = 0; i < ORDER_DRAWN; i++)
        if (rung->below >> i & 1)
            ranks_merge(&ranks, &order->rungs[i].party->ranks);
    return ranks;
}

void order_show_text(const order_t *order, page_t *page)
{
    if (page->detail != DETAIL_ALL || order->chart.party_count < 2)
        return;
    size_t count = MIN(order->chart.party_count, ORDER_DRAWN);
    const char *cells[COLUMNS * (ORDER_DRAWN + 1)] = {"Who", "Ahead of", "Visit", "Where"};
    for (size_t i = 0; i < count; i++) {
        const rung_t *rung = &order->rungs[i];
        const char **row = &cells[COLUMNS * (i + 1)];
        ranks_t below = ranks_below(order, rung);
        row[0] = ranks_phrase(&rung->party->ranks, page->pool);
        row[1] = below.count > 0 ? ranks_phrase(&below, page->pool) : rung->least ? "none" : "";
        row[2] = visits_of(rung->party) > 0 ? page_count(page, visits_of(rung->party)) : "";
        row[3] = order_show_position(rung->party, page, true);
        ranks_free(&below);
    }
    fputc('\n', page->out);
    page_styled(page, STYLE_HEADING, "Progress, from the least on");
    fputc('\n', page->out);
    page_table(page, "llrl", cells, count + 1);
    if (count < order->chart.party_count)
        fprintf(page->out, "  and %zu more, which --json lists\n",
                order->chart.party_count - count);
}

void order_show_json(const order_t *order, json_t *document, size_t job)
{
    for (size_t i = 0; i < order->chart.party_count; i++) {
        const rung_t *rung = &order->rungs[i];
        const party_t *party = rung->party;
        const station_t *station = party->at.node->station;
        json_t *entry =
            json_pack("{s:o, s:b, s:s, s:b}", "ranks", report_json_ranks(&party->ranks), "least",
                      rung->least, "call", station->call, "inside", party->stance == GRAPH_INSIDE);
        ranks_t below = ranks_below(order, rung);
        report_json_set(entry, "where", station->where ? report_json_place(station->where) : NULL);
        report_json_set(entry, "visits",
                        visits_of(party) > 0 ? report_json_number(visits_of(party)) : NULL);
        report_json_set(entry, "ahead_of", below.count > 0 ? report_json_ranks(&below) : NULL);
        report_json_set(entry, "job", job != 0 ? report_json_number(job) : NULL);
        json_array_append_new(method_json_array(document, "progress"), entry);
        ranks_free(&below);
    }
}

void order_show_dot(const order_t *order, dot_t *dot)
{
    size_t count = MIN(order->chart.party_count, ORDER_DRAWN);
    if (count < 2)
        return;
    const page_t *page = &dot->page;
    dot_begin(dot, "Progress dependence: each arrow points to ranks that are behind");
    for (size_t i = 0; i < count; i++) {
        const rung_t *rung = &order->rungs[i];
        char *label = heap_format("%s\n%s", ranks_phrase(&rung->party->ranks, page->pool),
                                  order_show_position(rung->party, page, true));
        if (visits_of(rung->party) > 1)
            heap_append(&label, "\nvisit %s", page_count(page, visits_of(rung->party)));
        dot_node(dot, i, label, rung->least ? DOT_FAULT_COLOUR : NULL, NULL);
        free(label);
        for (size_t k = 0; k < i; k++)
            if (rung->below >> k & 1)
                dot_edge(dot, i, k, NULL, NULL);
    }
    if (count < order->chart.party_count)
        dot_node(dot, count,
                 pool_format(page->pool, "and %zu more", order->chart.party_count - count), NULL,
                 "style=dashed");
    dot_end(dot);
}
