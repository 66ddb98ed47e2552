/* The tree as text. To fit a screen it keeps the rarest stacks and the commonest, and the ends of
 * long chains of calls. */
#include "tool/report/methods/stacks/stacks.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/stacks/tree.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

extern const method_t method_stacks;

enum {
    BRIEF_LINES = 14,
    SCREEN_LINES = 30,
    BRIEF_CHAIN = 5,
    SCREEN_CHAIN = 8,
    RANKS_WIDTH = 20,
    LISTED_RANGES = 32, /* with --all; JSON has every one */
    LISTED_CLASSES = 8,
};

typedef struct layout {
    page_t *page;
    const char *unit; /* what the tree counts */
    size_t chain_limit;
    size_t stack_limit; /* nodes of later stacks are left out, but for those of the last */
    const tree_node_t *const *last_path;
    size_t last_depth;
    const char **cells; /* two for each row */
    size_t cell_count;
} layout_t;

const char *stacks_label(const page_t *page, const place_t *place)
{
    if (place == NULL)
        return "(no stack)";
    if (place->file == NULL && !place->application)
        return place->function != NULL ? place->function : basename(place->object);
    const char *text = page_place(page, place, page->detail != DETAIL_ALL);
    if (place->function == NULL)
        return text;
    /* The function comes first, so that the calls read downwards. */
    const char *in = strstr(strstr(text, place->file != NULL ? ":" : "+0x"), " in ");
    return pool_format(page->pool, "%s at %.*s", in + strlen(" in "), (int)(in - text), text);
}

static const char *ranks_cell(const page_t *page, const ranks_t *ranks)
{
    bool all = page->detail == DETAIL_ALL;
    if (ranks->count <= (all ? LISTED_RANGES : RANKS_WIDTH)) {
        const char *text = pool_take(page->pool, ranks_text(ranks));
        if (all || strlen(text) <= RANKS_WIDTH)
            return text[0] != '\0' ? text : "?";
    }
    return pool_format(page->pool, "%u,... (%s)", ranks_first(ranks),
                       page_count(page, ranks_size(ranks)));
}

static void add_row(layout_t *layout, const char *ranks, const char *indent, const char *text)
{
    const char *line = pool_format(layout->page->pool, "%s%s", indent, text);
    HEAP_PUSH(layout->cells, layout->cell_count) = ranks;
    HEAP_PUSH(layout->cells, layout->cell_count) = line;
}

static const char *describe(const layout_t *layout, const tree_node_t *node, size_t times,
                            bool is_first)
{
    const page_t *page = layout->page;
    char *text = heap_format("%s", stacks_label(page, node->place));
    if (times > 1)
        heap_append(&text, "  (%zu times)", times);
    if (is_first && node->threads > MAX(ranks_size(&node->ranks), 1))
        heap_append(&text, "  (%s)", page_counted(page, node->threads, layout->unit));
    if (node->waiting)
        heap_append(&text, "  <- waits in OpenMP");
    if (node->failed.count > 0)
        heap_append(&text, "  <- %s failed here", ranks_phrase(&node->failed, page->pool));
    return pool_take(page->pool, text);
}

static bool is_visible(const layout_t *layout, const tree_node_t *node)
{
    for (size_t i = 0; node->first_stack >= layout->stack_limit && i < layout->last_depth; i++)
        if (layout->last_path[i] == node)
            return true;
    return node->first_stack < layout->stack_limit;
}

static void add_children(layout_t *layout, const tree_node_t *parent, const char *indent);

static const tree_node_t *only_callee(const tree_node_t *node)
{
    return node->child_count == 1 && node->ending_threads == 0 ? node->children[0] : NULL;
}

/* Moves to the last of the calls that a function makes of itself from one line. */
static size_t skip_recursion(const tree_node_t **node)
{
    size_t times = 1;
    for (; only_callee(*node) != NULL && only_callee(*node)->place == (*node)->place; times++)
        *node = only_callee(*node);
    return times;
}

/* A chain of calls that the same threads make, and what follows it. */
static void add_branch(layout_t *layout, const tree_node_t *node, const char *lead,
                       const char *indent)
{
    page_t *page = layout->page;
    size_t length = 0, limit = layout->chain_limit * (node->leads_to_failure ? 3 : 2) / 2;
    for (const tree_node_t *at = node; at != NULL; at = only_callee(at), length++)
        skip_recursion(&at);
    size_t hidden = length > limit && page->detail != DETAIL_ALL ? length - limit + 1 : 0;
    page->shortened |= hidden > 0;
    for (size_t i = 0; i < length; i++) {
        node = i > 0 ? only_callee(node) : node;
        size_t times = skip_recursion(&node);
        if (i == 0)
            add_row(layout, ranks_cell(page, &node->ranks), lead,
                    describe(layout, node, times, true));
        else if (i > hidden)
            add_row(layout, "", indent, describe(layout, node, times, false));
        else if (i == hidden)
            add_row(layout, "", indent, pool_format(page->pool, "... %zu more", hidden));
    }
    add_children(layout, node, indent);
}

static void add_children(layout_t *layout, const tree_node_t *parent, const char *indent)
{
    pool_t *pool = layout->page->pool;
    size_t left = 0;
    for (size_t i = 0; i < parent->child_count; i++)
        left += is_visible(layout, parent->children[i]);
    for (size_t i = 0; left > 0; i++) {
        if (!is_visible(layout, parent->children[i]))
            continue;
        bool is_last = --left == 0;
        if (parent->parent == NULL)
            add_branch(layout, parent->children[i], "", "  ");
        else
            add_branch(layout, parent->children[i],
                       pool_format(pool, "%s%s", indent, is_last ? "`- " : "|- "),
                       pool_format(pool, "%s%s", indent, is_last ? "   " : "|  "));
    }
}

/* The nodes of a stack. The caller frees them. */
static const tree_node_t **path_of(const tree_t *tree, const call_stack_t *stack)
{
    const tree_node_t **path = heap_zeroed((stack->count + 1) * sizeof(const tree_node_t *));
    const tree_node_t *node = map_at(tree, 0);
    for (size_t i = 0; i < stack->count; i++)
        path[i] = node = tree_child(tree, node, stack->frames[i]);
    return path;
}

static void write_tree(page_t *page, const map_t *view, const char *heading, const char *unit)
{
    const call_stack_t **stacks = stacks_sorted(view);
    const call_stack_t *last = stacks[view->count - 1];
    tree_t tree = tree_build(stacks, view->count);
    const tree_node_t **path = path_of(&tree, last);
    bool all = page->detail == DETAIL_ALL, brief = page_is_brief(page);
    size_t lines = all ? SIZE_MAX - 1 : brief ? BRIEF_LINES : SCREEN_LINES;
    layout_t layout = {page,
                       unit,
                       brief ? BRIEF_CHAIN : SCREEN_CHAIN,
                       MIN(view->count, lines) + 1,
                       path,
                       last->count,
                       NULL,
                       0};
    do {
        layout.stack_limit--;
        free(layout.cells);
        layout.cells = NULL;
        layout.cell_count = 0;
        add_row(&layout, "Ranks", "", heading);
        add_children(&layout, map_at(&tree, 0), "");
    } while (layout.cell_count / 2 > lines + 1 && layout.stack_limit > 1);

    size_t left_out = view->count - MIN(view->count, layout.stack_limit + 1);
    if (left_out > 0)
        add_row(&layout, "", "and ", page_counted(page, left_out, "more stack"));
    page->shortened |= left_out > 0;
    page_table(page, "ll", layout.cells, layout.cell_count / 2);
    free(layout.cells);
    free(path);
    tree_free(&tree);
    free(stacks);
}

static void write_classes(page_t *page, const stacks_state_t *state)
{
    size_t count = state->classes.count;
    if (count < 2 || page->detail == DETAIL_BRIEF)
        return;
    const rank_class_t **classes = stacks_classes(state);
    size_t shown = page_limit(page, count, LISTED_CLASSES / 2, LISTED_CLASSES);
    char *text = heap_format("%s classes of ranks; one of each:", page_count(page, count));
    for (size_t i = 0; i < shown; i++) {
        const ranks_t *ranks = &classes[i]->ranks;
        heap_append(&text, "%s %u", i > 0 ? "," : "", ranks_first(ranks));
        if (ranks_size(ranks) > 1)
            heap_append(&text, " (of %s)", page_count(page, ranks_size(ranks)));
    }
    heap_append(&text, "%s", shown < count ? ", ..." : "");
    page_paragraph(page, 0, pool_take(page->pool, text));
    free(classes);
}

static bool write_all(const stacks_state_t *state, page_t *page)
{
    if (state == NULL || state->space.count == 0)
        return false;
    write_tree(page, &state->space, "Stacks", "thread");
    write_classes(page, state);
    if (state->time.count > state->space.count && page->detail == DETAIL_ALL)
        write_tree(page, &state->time, "Stacks over time", "sample");
    return true;
}

void stacks_text(const void *state, page_t *page)
{
    if (!((const stacks_state_t *)state)->hidden)
        write_all(state, page);
}

bool stacks_print(const summary_t *summary, page_t *page)
{
    return write_all(summary_peek(summary, &method_stacks), page);
}
