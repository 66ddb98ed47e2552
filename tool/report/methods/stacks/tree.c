/* Finds each node by its parent and its place. */
#include "tool/report/methods/stacks/tree.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

static tree_node_t *child_of(tree_t *tree, tree_node_t *parent, const place_t *place, size_t stack)
{
    const void *key[] = {parent, place};
    bool added;
    tree_node_t *node = map_get(tree, key, sizeof(key), sizeof(*node), &added);
    if (!added)
        return node;
    *node = (tree_node_t){
        .place = place, .parent = parent, .number = tree->count - 1, .first_stack = stack};
    if (parent != NULL)
        HEAP_PUSH(parent->children, parent->child_count) = node;
    return node;
}

tree_t tree_build(const call_stack_t *const *stacks, size_t count)
{
    tree_t tree = {0};
    tree_node_t *root = child_of(&tree, NULL, NULL, 0);
    for (size_t i = 0; i < count; i++) {
        const call_stack_t *stack = stacks[i];
        tree_node_t *node = root;
        /* A stack with no frames is a child with no place. */
        for (size_t k = 0; k < stack->count || k == 0; k++) {
            node = child_of(&tree, node, k < stack->count ? stack->frames[k] : NULL, i);
            ranks_merge(&node->ranks, &stack->ranks);
            node->threads += stack->threads;
            node->leads_to_failure |= stack->failed;
        }
        node->ending_threads += stack->threads;
        node->waiting |= stack->waiting;
        if (stack->failed)
            ranks_merge(&node->failed, &stack->ranks);
    }
    return tree;
}

void tree_free(tree_t *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        tree_node_t *node = map_at(tree, i);
        ranks_free(&node->ranks);
        ranks_free(&node->failed);
        free(node->children);
    }
    map_free(tree);
}

const tree_node_t *tree_child(const tree_t *tree, const tree_node_t *parent, const place_t *place)
{
    const void *key[] = {parent, place};
    return map_find(tree, key, sizeof(key));
}
