/* The layouts of subarrays and distributed arrays, built from the fastest dimension outwards. */
#include "recipe.h"

/* The indices that are selected in one dimension: blocks that start at `first` and every `period`
 * after it, of which the last may be cut short by the dimension's end. */
typedef struct selection {
    MPI_Count size, first, block, period;
} selection_t;

/* `unit` is the distance between two indices. It takes over the caller's hold on `inner`. */
static layout_t *select_from(layout_t *inner, MPI_Aint unit, selection_t selection)
{
    MPI_Count room = selection.size - selection.first, whole = 0, rest = 0;
    if (room > 0 && selection.block > 0 && selection.period > 0) {
        whole = room >= selection.block ? (room - selection.block) / selection.period + 1 : 0;
        rest = room - whole * selection.period;
    }
    layout_t *block = layout_begin(1);
    layout_add(block, inner, 0, selection.block, unit);
    block = layout_end(block);

    layout_t *layout = layout_begin(2);
    layout_add(layout, block, scaled(selection.first, unit), whole, scaled(selection.period, unit));
    layout_add(layout, inner, scaled(selection.size - rest, unit), rest, unit);
    layout_resize(layout, 0, scaled(selection.size, unit));
    layout_release((strata_type_t *)block);
    layout_release((strata_type_t *)inner);
    return layout_end(layout);
}

static layout_t *build_grid(const recipe_t *recipe, int order_field,
                            selection_t (*selection_in)(const recipe_t *, MPI_Count dimension))
{
    MPI_Count dimensions = recipe_item(recipe, recipe->constructor->length, 0);
    bool last_is_fastest = recipe_item(recipe, order_field, 0) == MPI_ORDER_C;
    layout_t *layout =
        dimensions > 0 ? recipe->layout_of(recipe->types[0]) : layout_end(layout_begin(0));
    for (MPI_Count i = 0; layout != NULL && i < dimensions; i++)
        layout = select_from(layout, layout->public.extent,
                             selection_in(recipe, last_is_fastest ? dimensions - 1 - i : i));
    return layout;
}

static selection_t subarray_selection(const recipe_t *recipe, MPI_Count dimension)
{
    MPI_Count size = recipe_item(recipe, 1, dimension);
    return (selection_t){.size = size,
                         .first = recipe_item(recipe, 3, dimension),
                         .block = recipe_item(recipe, 2, dimension),
                         .period = size};
}

layout_t *build_subarray(const recipe_t *recipe)
{
    return build_grid(recipe, 4, subarray_selection);
}

enum {
    DARRAY_RANK = 1,
    DARRAY_DIMENSIONS,
    DARRAY_SIZES,
    DARRAY_DISTRIBUTIONS,
    DARRAY_BLOCKS,
    DARRAY_PROCESSES,
    DARRAY_ORDER,
};

static MPI_Count processes_in(const recipe_t *recipe, MPI_Count dimension)
{
    MPI_Count processes = recipe_item(recipe, DARRAY_PROCESSES, dimension);
    return processes > 0 ? processes : 1;
}

static selection_t darray_selection(const recipe_t *recipe, MPI_Count dimension)
{
    /* The grid of processes is row-major, whatever the order of the array. */
    MPI_Count rank = recipe_item(recipe, DARRAY_RANK, 0);
    for (MPI_Count i = recipe_item(recipe, DARRAY_DIMENSIONS, 0) - 1; i > dimension; i--)
        rank /= processes_in(recipe, i);

    MPI_Count processes = processes_in(recipe, dimension);
    MPI_Count size = recipe_item(recipe, DARRAY_SIZES, dimension);
    MPI_Count block = recipe_item(recipe, DARRAY_BLOCKS, dimension);
    MPI_Count distribution = recipe_item(recipe, DARRAY_DISTRIBUTIONS, dimension);
    if (distribution == MPI_DISTRIBUTE_NONE || block == MPI_DISTRIBUTE_DFLT_DARG)
        block = distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + processes - 1) / processes;
    return (selection_t){size, rank % processes * block, block, processes * block};
}

layout_t *build_darray(const recipe_t *recipe)
{
    return build_grid(recipe, DARRAY_ORDER, darray_selection);
}
