/* An iterator is a tree of three levels: a root that repeats one item, that item's list of runs,
 * and a leaf for each. */
#include "iterator.h"

#include "registry.h"
#include "walk.h"

#include <datatype.h>
#include <limits.h>
#include <stdlib.h>

typedef PNMPIMOD_Datatype_storage_t node_t;
typedef PNMPIMOD_Datatype_entry_t entry_t;

enum {
    LEVELS = 3,
    BATCH = 64
};

typedef struct tree {
    node_t root; /* first, so that an iterator's `top` leads here */
    entry_t repetition;
    node_t item;
    PNMPIMOD_Datatype_stack_t stack[LEVELS];
    entry_t runs[]; /* and as many leaves after them */
} tree_t;

/* For no data, also when there is no memory. */
static node_t nothing = {.homogeneous = 1, .native = 1, .mpi_dt = MPI_BYTE, .store_dt = MPI_BYTE};

static const strata_type_t *layout_of(MPI_Datatype handle)
{
    return registry_state(handle) != STRATA_TYPE_FREED ? registry_learn(handle) : NULL;
}

static MPI_Count least(MPI_Count a, MPI_Count b)
{
    return a < b ? a : b;
}

/* The fields are ints, so a large run takes several entries. Only counts them if `item` is NULL. */
static size_t add_run(const strata_run_t *run, const void *buffer, node_t *item, node_t *leaves)
{
    int size = run->basic->size;
    MPI_Count most = INT_MAX / size * size;
    bool strides = run->bytes <= most && run->stride >= INT_MIN && run->stride <= INT_MAX;
    MPI_Count together = strides ? INT_MAX : 1;
    size_t count = 0;
    for (MPI_Count block = 0; block < run->blocks; block += together) {
        for (MPI_Count done = 0; done < run->bytes; done += most, count++) {
            if (item == NULL)
                continue;
            int bytes = (int)least(most, run->bytes - done);
            node_t *leaf = &leaves[item->count];
            *leaf = (node_t){bytes / size,       1,   bytes, bytes, size, 1, 1, run->basic->handle,
                             run->basic->handle, NULL};
            MPI_Aint start = (MPI_Aint)((uintptr_t)run->address - (uintptr_t)buffer);
            item->list[item->count++] = (entry_t){start + block * run->stride + done, 1,
                                                  (int)least(together, run->blocks - block),
                                                  strides ? (int)run->stride : 0, leaf};
        }
    }
    return count;
}

static size_t add_runs(strata_walk_t walk, node_t *item, node_t *leaves)
{
    strata_run_t runs[BATCH];
    size_t entries = 0;
    for (size_t count = 0; (count = walk_next(&walk, runs, BATCH)) > 0;)
        for (size_t i = 0; i < count; i++)
            entries += add_run(&runs[i], walk.buffer, item, leaves);
    return entries;
}

static tree_t *grow_tree(const strata_type_t *type, const void *buffer, int count)
{
    /* Adjacent items of one basic type are one run. */
    bool repeats = !(type->contiguous && ((const layout_t *)type)->leaf != NULL) &&
                   type->extent >= INT_MIN && type->extent <= INT_MAX;
    strata_walk_t walk = strata_walk(type, buffer, repeats ? 1 : count, true);
    size_t entries = add_runs(walk, NULL, NULL);
    tree_t *tree = entries <= INT_MAX
                       ? calloc(1, sizeof(*tree) + entries * (sizeof(entry_t) + sizeof(node_t)))
                       : NULL;
    if (tree == NULL)
        return NULL;
    tree->item = (node_t){.depth = 2,
                          .size = (int)type->extent,
                          .realsize = (int)least(walk.end, INT_MAX),
                          .usage = 1,
                          .mpi_dt = MPI_DATATYPE_NULL,
                          .store_dt = MPI_DATATYPE_NULL,
                          .list = tree->runs};
    tree->root = tree->item;
    tree->root.count = 1;
    tree->root.depth = LEVELS;
    tree->root.list = &tree->repetition;
    tree->repetition = (entry_t){0, 1, repeats ? count : 1, (int)type->extent, &tree->item};
    add_runs(walk, &tree->item, (node_t *)(tree->runs + entries));
    return tree;
}

static int open_iterator(const void *buffer, int count, MPI_Datatype handle,
                         PNMPIMOD_Datatype_Parameters_t *iterator)
{
    static _Thread_local PNMPIMOD_Datatype_stack_t only_frame;
    const strata_type_t *type = count > 0 ? layout_of(handle) : NULL;
    bool has_data = type != NULL && type->size > 0;
    tree_t *tree = has_data ? grow_tree(type, buffer, count) : NULL;
    *iterator = tree != NULL ? (PNMPIMOD_Datatype_Parameters_t){0, &tree->root, tree->stack}
                             : (PNMPIMOD_Datatype_Parameters_t){0, &nothing, &only_frame};
    char *start = (char *)buffer;
    iterator->stack[0] = (PNMPIMOD_Datatype_stack_t){0, 0, 0, start, start, start, iterator->top};
    pnmpimod_datatype_descend(iterator);
    if (has_data)
        return tree != NULL ? PNMPI_SUCCESS : PNMPI_NOMEM;
    return count == 0 || type != NULL ? PNMPI_SUCCESS : PNMPI_FAILURE;
}

static int close_iterator(PNMPIMOD_Datatype_Parameters_t *iterator)
{
    if (iterator->top != &nothing)
        free(iterator->top);
    iterator->top = NULL;
    return PNMPI_SUCCESS;
}

static int size_of(MPI_Datatype handle, int *bytes)
{
    const strata_type_t *type = layout_of(handle);
    if (type == NULL || type->size > INT_MAX)
        return PNMPI_FAILURE;
    *bytes = (int)type->size;
    return PNMPI_SUCCESS;
}

static const PNMPI_Service_descriptor_t services[] = {
    {"getDatatypeReference", "pimp", STRATA_OFFER(open_iterator)},
    {"getDatatypeReference", "Pimp", STRATA_OFFER(open_iterator)}, /* as commsub tools ask */
    {"delDatatypeReference", "p", STRATA_OFFER(close_iterator)},
    {"getDatatypeSize", "mp", STRATA_OFFER(size_of)},
};

const strata_offers_t iterator_offers = {.name = PNMPI_MODULE_DATATYPE,
                                         .services = services,
                                         .service_count = sizeof(services) / sizeof(*services)};

static void list_leak(MPI_Datatype handle, const layout_t *layout, void *found)
{
    int rank = strata_world_rank();
    if (!*(bool *)found)
        printf("DATATYPE CHECK: Node %i had datatypes that have not been cleaned up\n", rank);
    *(bool *)found = true;
    printf("\tNode %i: %li with size %lli\n", rank, (long)handle, (long long)layout->public.size);
}

void iterator_list_leaks(void)
{
    bool found = false;
    registry_each(list_leak, &found);
    if (!found)
        printf("DATATYPE CHECK: all datatypes have been cleaned up on node %i\n",
               strata_world_rank());
    fflush(stdout);
}
