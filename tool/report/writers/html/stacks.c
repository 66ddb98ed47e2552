/* The stack trees, cut down to the suspects' stacks, the rarest and the commonest. A frame that has
 * the ranks and threads of its caller joins the caller's block. */
#include "tool/report/writers/html/html.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/stacks/tree.h"

#include <stdlib.h>
#include <string.h>

extern const method_t method_stacks;

enum {
    STACKS_OF_A_SORT = 30,
    BLOCK_ENDS = 30, /* a longer block keeps this many frames at each end */
};

typedef struct pruning {
    const sheet_t *sheet;
    tree_t tree;
    bool *kept;    /* by the number of a node */
    map_t classes; /* from a set of ranks to its number */
    json_t *blocks;
} pruning_t;

static void keep(pruning_t *pruning, const call_stack_t *stack)
{
    const tree_node_t *node = map_at(&pruning->tree, 0);
    for (size_t i = 0; i < stack->count || i == 0; i++) {
        node = tree_child(&pruning->tree, node, i < stack->count ? stack->frames[i] : NULL);
        pruning->kept[node->number] = true;
    }
}

static void choose(pruning_t *pruning, const call_stack_t **stacks, size_t count)
{
    for (size_t i = 0, suspects = 0; i < count; i++) {
        bool is_suspect = suspects < STACKS_OF_A_SORT &&
                          ranks_overlap(&stacks[i]->ranks, &pruning->sheet->suspects);
        suspects += is_suspect;
        if (is_suspect || i < STACKS_OF_A_SORT || count - i <= STACKS_OF_A_SORT)
            keep(pruning, stacks[i]);
    }
}

static json_t *frame_data(const page_t *page, const place_t *place)
{
    if (place == NULL)
        return json_pack("{s:s}", "name", "(no stack)");
    const char *where = NULL;
    if (place->file != NULL)
        where = pool_format(page->pool, "%s:%u", place->file, place->line);
    else if (place->application)
        where =
            pool_format(page->pool, "%s+0x%jx", basename(place->object), (uintmax_t)place->offset);
    const char *name = place->function;
    if (name == NULL && where == NULL)
        name = basename(place->object);
    return json_pack("{s:s*, s:s*, s:b}", "name", name, "where", where, "own",
                     place->application != 0);
}

static json_t *frames_data(const page_t *page, const tree_node_t *node, size_t count)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < count; i++) {
        node = i > 0 ? node->children[0] : node;
        if (i < BLOCK_ENDS || count - i <= BLOCK_ENDS)
            json_array_append_new(frames, frame_data(page, node->place));
        else if (i == BLOCK_ENDS)
            json_array_append_new(
                frames,
                json_pack("{s:o}", "skipped", report_json_number(count - BLOCK_ENDS - BLOCK_ENDS)));
    }
    return frames;
}

static size_t class_of(pruning_t *pruning, const ranks_t *ranks)
{
    if (ranks->count == 0)
        return 0;
    bool added;
    size_t *number = map_get(&pruning->classes, ranks->ranges, ranks->count * sizeof(rank_range_t),
                             sizeof(size_t), &added);
    *number = added ? pruning->classes.count - 1 : *number;
    return *number;
}

static bool holds_only_suspects(const sheet_t *sheet, const ranks_t *ranks)
{
    ranks_t others = ranks_outside(ranks, &sheet->suspects);
    bool only = ranks->count > 0 && others.count == 0;
    ranks_free(&others);
    return only;
}

/* Returns how many children are left out. `parent` is the index of a block, or -1. */
static size_t add_children(pruning_t *pruning, const tree_node_t *node, json_int_t parent);

static void add_block(pruning_t *pruning, const tree_node_t *first, json_int_t parent)
{
    const sheet_t *sheet = pruning->sheet;
    const tree_node_t *last = first;
    size_t count = 1;
    for (; last->child_count == 1 && last->ending_threads == 0; count++)
        last = last->children[0];
    json_t *block =
        json_pack("{s:I, s:s*, s:o, s:o, s:o, s:b, s:b, s:s*, s:b, s:o}", "parent", parent, "ranks",
                  html_ranks(&sheet->page, &first->ranks), "size",
                  report_json_number(ranks_size(&first->ranks)), "threads",
                  report_json_number(first->threads), "class",
                  report_json_number(class_of(pruning, &first->ranks)), "suspect",
                  holds_only_suspects(sheet, &first->ranks), "toSuspect",
                  first->leads_to_failure || ranks_overlap(&first->ranks, &sheet->suspects),
                  "failed", html_ranks(&sheet->page, &last->failed), "waiting", last->waiting,
                  "frames", frames_data(&sheet->page, first, count));
    json_array_append_new(pruning->blocks, block);
    size_t omitted = add_children(pruning, last, (json_int_t)json_array_size(pruning->blocks) - 1);
    report_json_set(block, "omitted", report_json_number(omitted));
}

static size_t add_children(pruning_t *pruning, const tree_node_t *node, json_int_t parent)
{
    size_t omitted = 0;
    for (size_t i = 0; i < node->child_count; i++) {
        if (pruning->kept[node->children[i]->number])
            add_block(pruning, node->children[i], parent);
        else
            omitted++;
    }
    return omitted;
}

static json_t *tree_data(const sheet_t *sheet, const map_t *view)
{
    const call_stack_t **stacks = stacks_sorted(view);
    pruning_t pruning = {sheet, tree_build(stacks, view->count), .blocks = json_array()};
    pruning.kept = heap_zeroed(pruning.tree.count * sizeof(bool));
    choose(&pruning, stacks, view->count);
    size_t omitted = add_children(&pruning, map_at(&pruning.tree, 0), -1);
    free(pruning.kept);
    map_free(&pruning.classes);
    tree_free(&pruning.tree);
    free(stacks);
    return json_pack("{s:o, s:o}", "blocks", pruning.blocks, "omitted",
                     report_json_number(omitted));
}

json_t *html_stacks(const sheet_t *sheet)
{
    const stacks_state_t *state = summary_peek(sheet->summary, &method_stacks);
    if (state->hidden || state->space.count == 0)
        return NULL;
    return json_pack("{s:o, s:o*}", "latest", tree_data(sheet, &state->space), "overTime",
                     state->time.count > state->space.count ? tree_data(sheet, &state->time)
                                                            : NULL);
}
