/* The method's part of the text report. */
#include "tool/report/methods/model/model.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

#define ROW(table, ...)                                                                            \
    add_row(table, (const char *const[]){__VA_ARGS__},                                             \
            sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

typedef struct table {
    const char **cells;
    size_t cell_count, rows;
} table_t;

static void add_row(table_t *table, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        HEAP_PUSH(table->cells, table->cell_count) = cells[i];
    table->rows++;
}

static void print_table(const page_t *page, const char *align, table_t *table)
{
    if (table->rows > 1)
        page_table(page, align, table->cells, table->rows);
    free(table->cells);
}

static const char *figure(const page_t *page, double value)
{
    return pool_format(page->pool, "%.2f", value);
}

static const char *number(const page_t *page, size_t value)
{
    return pool_format(page->pool, "%zu", value);
}

static const char *call_at(const page_t *page, const node_t *node)
{
    return node->where == NULL ? node->call
                               : pool_format(page->pool, "%s at %s", node->call,
                                             page_place(page, node->where, true));
}

static void write_headline(const model_state_t *state, const page_t *page)
{
    const division_t *division = &state->ranking.division;
    const char *source =
        division->by == CUT_PHASE ? "by MPI_Pcontrol"
        : division->by == CUT_LOOP
            ? pool_format(page->pool, "by the loop round %s", call_at(page, &division->head))
            : "by time";
    fputc('\n', page->out);
    page_styled(page, STYLE_HEADING, "Model:");
    page_paragraph(page, sizeof("Model:") - 1,
                   pool_format(page->pool, " %s in %s %s, with %s",
                               state->anomalies == 0 ? "no anomaly"
                               : state->anomalies == 1
                                   ? "1 anomaly"
                                   : pool_format(page->pool, "%zu anomalies", state->anomalies),
                               page_counted(page, state->ranking.phase_count, "phase"), source,
                               state->baselines > 0
                                   ? page_counted(page, state->baselines, "baseline")
                                   : "no baseline"));
}

static void write_phases(const ranking_t *ranking, page_t *page)
{
    table_t table = {0};
    ROW(&table, "Phase", "Deviation", "Most on rank");
    for (size_t i = 0, shown = page_limit(page, ranking->phase_count, 0, 3); i < shown; i++)
        ROW(&table, ranking->phases[i].name, figure(page, ranking->phases[i].deviation),
            number(page, ranking->phases[i].rank));
    print_table(page, "lrr", &table);
}

static void write_ranks(const ranking_t *ranking, page_t *page)
{
    table_t table = {0};
    ROW(&table, pool_format(page->pool, "Rank, in %s", ranking->shown_name), "Score",
        "To neighbours", "To centre", "Cluster");
    for (size_t i = 0, shown = page_limit(page, ranking->rank_count, 0, 3); i < shown; i++) {
        const ranked_rank_t *rank = &ranking->ranks[i];
        ROW(&table, number(page, rank->rank), figure(page, rank->score),
            figure(page, rank->from_neighbours), figure(page, rank->from_centre),
            ranks_phrase(&ranking->clusters[rank->cluster].ranks, page->pool));
    }
    print_table(page, "lrrrl", &table);
}

static void write_edges(const ranked_edges_t *edges, const char *title, page_t *page)
{
    table_t table = {0};
    ROW(&table, "Rank", "Score", "Expected", "Observed", title);
    for (size_t i = 0, shown = page_limit(page, edges->count, 0, 2); i < shown; i++) {
        const ranked_edge_t *edge = &edges->items[i];
        ROW(&table, number(page, edge->rank), figure(page, edge->score),
            page_time(page, edge->expected), page_time(page, edge->observed),
            pool_format(page->pool, "from %s", call_at(page, &edge->from)));
        ROW(&table, "", "", "", "", pool_format(page->pool, "  to %s", call_at(page, &edge->to)));
    }
    print_table(page, "lrrrl", &table);
}

/* In a healthy run the rankings are of noise, so only --all shows them. */
void model_write_text(const void *argument, page_t *page)
{
    const model_state_t *state = argument;
    const ranking_t *ranking = &state->ranking;
    if (ranking->rank_count == 0)
        return;
    write_headline(state, page);
    if (page->detail == DETAIL_BRIEF)
        return;
    for (size_t i = 0; i < state->note_count; i++)
        page_paragraph(page, 0, state->notes[i]);
    if (state->anomalies == 0 && page->detail != DETAIL_ALL)
        return;
    write_phases(ranking, page);
    if (ranking->rank_count > 1)
        write_ranks(ranking, page);
    write_edges(&ranking->distinguishing, "Transition that sets the rank apart", page);
    write_edges(&ranking->unusual, "Transition with an unusual visit", page);
}
