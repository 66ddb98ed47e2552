/* Keeps boards of scores, and chooses their leaders. */
#include "tool/report/methods/model/standings.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEGLIGIBLE = 100, /* microseconds */
    BY_LOT = 128,
    BY_RANK_SCORE = 8,
    BY_EDGE_SCORE = 36,
    OF_ONE_EDGE = 3, /* so that one noisy edge leaves room for the others */
};

static bool precedes(entry_t a, entry_t b)
{
    return a.score != b.score ? a.score > b.score : a.rank < b.rank;
}

/* False if the entry is too low for the board. */
static bool enter(board_t *board, entry_t entry)
{
    size_t low = 0, high = board->count;
    if (high == BOARD_SIZE && !precedes(entry, board->entries[high - 1]))
        return false;
    for (size_t left = high; left > 0; left /= 2)
        low += precedes(board->entries[low + left / 2], entry) ? (left + 1) / 2 : 0;
    if (high < BOARD_SIZE)
        HEAP_PUSH(board->entries, board->count) = entry;
    memmove(&board->entries[low + 1], &board->entries[low],
            (board->count - 1 - low) * sizeof(entry));
    board->entries[low] = entry;
    return true;
}

static void add_scores(board_t *boards, const uint64_t *scores, size_t count, uint32_t rank)
{
    for (size_t i = 0; i < count; i++) {
        boards[i].total += scores[i];
        if (scores[i] > NEGLIGIBLE)
            enter(&boards[i], (entry_t){scores[i], rank});
    }
}

static edge_standings_t *edge_of(standings_t *standings, uint64_t key)
{
    edge_standings_t *edge = map_get(&standings->edges, &key, sizeof(key), sizeof(*edge), NULL);
    edge->key = key;
    return edge;
}

void model_standings_add(standings_t *standings, uint32_t rank, const scores_t *scores)
{
    standings->ranks++;
    add_scores(standings->boards, scores->of, RANK_SCORES, rank);
    for (size_t i = 0; i < scores->edge_count; i++) {
        edge_standings_t *edge = edge_of(standings, scores->edges[i].key);
        edge->takers++;
        add_scores(edge->boards, scores->edges[i].of, EDGE_SCORES, rank);
    }
}

static void merge_boards(board_t *into, const board_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        into[i].total += from[i].total;
        for (size_t k = 0; k < from[i].count && enter(&into[i], from[i].entries[k]);)
            k++;
    }
}

static void merge_edge(standings_t *into, const edge_standings_t *from)
{
    edge_standings_t *edge = edge_of(into, from->key);
    edge->takers += from->takers;
    merge_boards(edge->boards, from->boards, EDGE_SCORES);
}

void model_standings_merge(standings_t *into, const standings_t *from)
{
    into->ranks += from->ranks;
    merge_boards(into->boards, from->boards, RANK_SCORES);
    for (size_t i = 0; i < from->edges.count; i++)
        merge_edge(into, map_at(&from->edges, i));
}

static void free_boards(board_t *boards, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(boards[i].entries);
}

void model_standings_free(standings_t *standings)
{
    free_boards(standings->boards, RANK_SCORES);
    for (size_t i = 0; i < standings->edges.count; i++)
        free_boards(((edge_standings_t *)map_at(&standings->edges, i))->boards, EDGE_SCORES);
    map_free(&standings->edges);
}

/* A score is stored as its distance from the one before. */
static void archive_entry(archive_t *archive, void *item, void *context)
{
    entry_t *entry = item;
    uint64_t *above = context;
    entry->score = *above -= archive_below(archive, *above - entry->score, *above + 1);
    ARCHIVE_BELOW(archive, entry->rank, INT32_MAX);
}

static void archive_boards(archive_t *archive, board_t *boards, size_t count)
{
    for (board_t *board = boards; board < boards + count; board++) {
        uint64_t above =
            archive_below(archive, board->count > 0 ? board->entries[0].score : 0, INT64_MAX);
        ARCHIVE_NUMBER(archive, board->total);
        ARCHIVE_ARRAY(archive, board->entries, board->count, archive_entry, &above);
        if (!archive_require(archive, board->count <= BOARD_SIZE))
            board->count = 0;
    }
}

static void archive_edge(archive_t *archive, void *item, void *context)
{
    (void)context;
    edge_standings_t *edge = item;
    ARCHIVE_NUMBER(archive, edge->key);
    ARCHIVE_NUMBER(archive, edge->takers);
    archive_boards(archive, edge->boards, EDGE_SCORES);
}

static void keep_edge(archive_t *archive, void *item, void *standings)
{
    edge_standings_t *edge = item;
    if (!archive_failed(archive))
        merge_edge(standings, edge);
    free_boards(edge->boards, EDGE_SCORES);
}

void model_standings_archive(archive_t *archive, standings_t *standings)
{
    ARCHIVE_NUMBER(archive, standings->ranks);
    archive_boards(archive, standings->boards, RANK_SCORES);
    archive_map(archive, &standings->edges, sizeof(edge_standings_t), archive_edge, keep_edge,
                standings);
}

static void add_first(ranks_t *ranks, const board_t *board, size_t count)
{
    for (size_t i = 0; i < count && i < board->count; i++)
        ranks_add(ranks, board->entries[i].rank);
}

ranks_t model_leaders(const standings_t *standings)
{
    ranks_t leaders = {0};
    for (rank_score_t score = 0; score < RANK_SCORES; score++)
        add_first(&leaders, &standings->boards[score], score == SCORE_LOT ? BY_LOT : BY_RANK_SCORE);
    for (edge_score_t score = 0; score < EDGE_SCORES; score++) {
        board_t finalists = {0};
        for (size_t i = 0; i < standings->edges.count; i++) {
            const board_t *board =
                &((const edge_standings_t *)map_at(&standings->edges, i))->boards[score];
            for (size_t k = 0; k < OF_ONE_EDGE && k < board->count; k++)
                enter(&finalists, board->entries[k]);
        }
        add_first(&leaders, &finalists, BY_EDGE_SCORE);
        free(finalists.entries);
    }
    return leaders;
}

bool model_is_drawn(const standings_t *standings, uint32_t rank)
{
    const board_t *lots = &standings->boards[SCORE_LOT];
    return lots->count < BY_LOT || model_lot(rank) >= lots->entries[BY_LOT - 1].score;
}
