/* Stacks merged into a prefix tree. */
#ifndef TOOL_REPORT_METHODS_STACKS_TREE_H
#define TOOL_REPORT_METHODS_STACKS_TREE_H

#include "tool/report/methods/stacks/state.h"

typedef struct tree_node {
    const place_t *place; /* NULL for the root */
    ranks_t ranks;
    uint64_t threads;
    struct tree_node *parent;
    struct tree_node **children; /* in the order of their first stacks */
    size_t child_count;
    size_t number;
    size_t first_stack; /* the index of the first that passes through it */
    bool leads_to_failure;
    /* Of the stacks that end here. */
    uint64_t ending_threads;
    ranks_t failed;
    bool waiting;
} tree_node_t;

/* Its values are the nodes, the root first and each parent before its children. */
typedef map_t tree_t;

tree_t tree_build(const call_stack_t *const *stacks, size_t count);
void tree_free(tree_t *tree);

/* NULL if there is none. */
const tree_node_t *tree_child(const tree_t *tree, const tree_node_t *parent, const place_t *place);

#endif
