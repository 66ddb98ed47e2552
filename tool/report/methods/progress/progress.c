/* The method `progress`: its steps, and its answer to other methods. */
#include "tool/report/methods/progress/progress.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/progress/show.h"

#include <stdlib.h>

typedef struct progress {
    courses_t courses;
    order_t order; /* empty for a job that has finished */
} progress_t;

static void add_graph(courses_t *courses, const graph_t *graph, const process_t *process)
{
    static const memo_kind_t kind = {sizeof(course_t *), NULL};
    const uint64_t key[] = {(uintptr_t)courses, courses_digest(graph)};
    bool added;
    course_t **course =
        commons_memo(process->payload.commons, &kind, graph->shape, key, sizeof(key), &added);
    if (added)
        *course = courses_get(courses, graph);
    if (*course != NULL)
        ranks_add(&(*course)->ranks, process->rank);
}

static void add_process(void *state, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    progress_t *progress = state;
    graph_t graph;
    if (process->record.finalized) {
        ranks_add(&progress->courses.finished, process->rank);
    } else if (!study->of_baseline && graph_read(&graph, process, &summary->gaps, study->pool)) {
        if (process->rank != RANK_UNKNOWN)
            add_graph(&progress->courses, &graph, process);
        graph_free(&graph);
    }
}

static void merge(void *into, const void *from)
{
    courses_merge(&((progress_t *)into)->courses, &((const progress_t *)from)->courses);
}

static void archive_state(archive_t *archive, void *state)
{
    courses_archive(archive, &((progress_t *)state)->courses);
}

static void conclude(void *state, conclusion_t *conclusion)
{
    progress_t *progress = state;
    if (conclusion->outcome != OUTCOME_FINISHED && progress->courses.courses.count > 0)
        progress->order = order_make(&progress->courses);
}

static void free_state(void *state)
{
    progress_t *progress = state;
    order_free(&progress->order);
    courses_free(&progress->courses);
}

static void text(const void *state, page_t *page)
{
    order_show_text(&((const progress_t *)state)->order, page);
}

static void json(const void *state, json_t *document, size_t job)
{
    order_show_json(&((const progress_t *)state)->order, document, job);
}

static void draw(const void *state, dot_t *dot)
{
    order_show_dot(&((const progress_t *)state)->order, dot);
}

const method_t method_progress = {
    .name = "progress",
    .order = 20,
    .size = sizeof(progress_t),
    .add_process = add_process,
    .merge = merge,
    .archive = archive_state,
    .conclude = conclude,
    .free = free_state,
    .text = text,
    .json = json,
    .dot = draw,
};

/* The caller frees the result. */
static ranks_t without(const ranks_t *set, const ranks_t *unwanted)
{
    ranks_t outside = ranks_complement(set, RANK_UNKNOWN);
    ranks_merge(&outside, unwanted);
    ranks_t rest = ranks_complement(&outside, RANK_UNKNOWN);
    ranks_free(&outside);
    return rest;
}

static const char *explain(verdict_t verdict, const party_t *behind, const party_t *ahead,
                           bool several, pool_t *pool)
{
    const page_t page = {.pool = pool, .detail = DETAIL_ALL};
    const char *others = ranks_phrase(&ahead->ranks, pool);
    bool many = ranks_size(&ahead->ranks) > 1;
    if (verdict.counted.node != NULL)
        return pool_format(pool, "%s made %s of %s, where %s %s made %s",
                           several ? "they have" : "it has",
                           page_counted(&page, verdict.counted.counts[0], "call"),
                           order_show_call(verdict.counted.node, &page, false), others,
                           many ? "have" : "has", page_count(&page, verdict.counted.counts[1]));
    return pool_format(pool, "%s %s, while %s %s further on, %s", several ? "they are" : "it is",
                       order_show_position(behind, &page, false), others, many ? "are" : "is",
                       order_show_position(ahead, &page, false));
}

/* Sets the party against the largest of `parties` that is ahead of it. NULL if none is. */
static const char *find_reason(const order_t *order, const party_t *behind, bool several,
                               const party_t *const *parties, size_t count, pool_t *pool)
{
    const party_t *ahead = NULL;
    verdict_t best = {0};
    for (size_t i = 0; i < count; i++) {
        if (ahead != NULL && ranks_size(&parties[i]->ranks) <= ranks_size(&ahead->ranks))
            continue;
        verdict_t verdict = pair_compare(&order->chart, behind, parties[i]);
        if (verdict.standing == STANDING_BEHIND) {
            ahead = parties[i];
            best = verdict;
        }
    }
    return ahead != NULL ? explain(best, behind, ahead, several, pool) : NULL;
}

/* The ranks of `parties` that are not among the least of them. */
static ranks_t ranks_ahead(const order_t *order, const party_t *const *parties, size_t count,
                           const party_t **only_least)
{
    const party_t **least = heap_copy(parties, count * sizeof(party_t *));
    size_t least_count = order_least(order, least, count);
    bool *is_least = heap_zeroed(order->chart.party_count);
    for (size_t i = 0; i < least_count; i++)
        is_least[least[i] - order->chart.parties] = true;
    ranks_t ahead = {0};
    for (size_t i = 0; i < count; i++)
        if (!is_least[parties[i] - order->chart.parties])
            ranks_merge(&ahead, &parties[i]->ranks);
    *only_least = least_count == 1 ? least[0] : NULL;
    free(is_least);
    free((void *)least);
    return ahead;
}

ranks_t progress_least(const summary_t *summary, const ranks_t *among, const char **reason,
                       pool_t *pool)
{
    const progress_t *progress = summary_peek(summary, &method_progress);
    const order_t *order = &progress->order;
    const party_t **parties = NULL, *only = NULL;
    size_t count = 0;
    for (size_t i = 0; i < order->chart.party_count; i++)
        if (ranks_overlap(among, &order->chart.parties[i].ranks))
            HEAP_PUSH(parties, count) = &order->chart.parties[i];

    ranks_t ahead = {0};
    if (count > 0) {
        ahead = ranks_ahead(order, parties, count, &only);
        ranks_merge(&ahead, &progress->courses.finished);
    }
    ranks_t least = without(among, &ahead);
    if (least.count == 0) /* only a damaged run has a rank in two places */
        ranks_merge(&least, among);
    /* What is said of one party would be untrue of ranks that have no graph. */
    ranks_t unknown = only != NULL ? without(&least, &only->ranks) : (ranks_t){0};
    *reason = only != NULL && unknown.count == 0
                  ? find_reason(order, only, ranks_size(&least) > 1, parties, count, pool)
                  : NULL;
    ranks_free(&unknown);
    ranks_free(&ahead);
    free((void *)parties);
    return least;
}
