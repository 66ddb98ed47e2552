/* Builds layouts, and derives their sizes and bounds from those of their parts.
 *
 * The families read the standard's rules for bounds differently, and programs place their data by
 * what their library says. Open MPI keeps the bounds of a resized type as sticky marks, and pads
 * every unmarked type for alignment, part by part. MPICH has no such marks, and pads only structs.
 */
#include "layout.h"

#include <stdlib.h>

static const bool sticky = LIKE_OPEN_MPI;

layout_t *layout_begin(MPI_Count parts)
{
    if (parts < 0 || (uint64_t)parts > SIZE_MAX / 2 / sizeof(part_t))
        return NULL;
    layout_t *layout = malloc(sizeof(*layout) + (size_t)parts * sizeof(part_t));
    if (layout != NULL)
        *layout = (layout_t){.public.dense = true, .alignment = 1, .holders = 1, .references = 1};
    return layout;
}

static void widen(bound_t *bound, bound_t by, MPI_Aint shift, bool upwards)
{
    MPI_Aint value = moved(by.value, shift);
    if (!by.known || (bound->marked && !by.marked))
        return;
    if (!bound->known || by.marked != bound->marked ||
        (upwards ? value > bound->value : value < bound->value))
        *bound = (bound_t){value, true, by.marked};
}

/* `low` and `high` are the displacements of the part's lowest and highest item. */
static void add_data(layout_t *layout, part_t part, MPI_Aint low, MPI_Aint high)
{
    strata_type_t *type = &layout->public;
    const strata_type_t *item = &part.child->public;
    MPI_Aint from = moved(low, item->true_lb);
    MPI_Aint to = moved(high, moved(item->true_lb, item->true_extent));
    type->dense &= item->dense && (part.count == 1 || part.stride == item->size);
    if (layout->part_count == 0) {
        type->basic = item->basic;
        layout->leaf = part.child->leaf;
    } else {
        MPI_Aint end = moved(type->true_lb, type->true_extent);
        type->dense &= from == end;
        type->basic = type->basic == item->basic ? item->basic : NULL;
        layout->leaf = layout->leaf == part.child->leaf ? layout->leaf : NULL;
        from = from < type->true_lb ? from : type->true_lb;
        to = to > end ? to : end;
    }
    type->true_lb = from;
    type->true_extent = moved(to, scaled(-1, from));
    type->size = moved(type->size, scaled(part.count, item->size));
    type->elements = moved(type->elements, scaled(part.count, item->elements));
    type->padded |= item->padded;
    type->disputed |= item->disputed;
    type->by_address |= item->by_address;
    layout_hold(item);
    layout->parts[layout->part_count++] = part;
}

void layout_add(layout_t *layout, layout_t *child, MPI_Aint displacement, MPI_Count count,
                MPI_Aint stride)
{
    if (layout == NULL || count <= 0)
        return;
    if (child == NULL) {
        layout->broken = true;
        return;
    }
    MPI_Aint last = moved(displacement, scaled(count - 1, stride));
    MPI_Aint low = stride < 0 ? last : displacement, high = stride < 0 ? displacement : last;
    widen(&layout->lower, child->lower, low, false);
    widen(&layout->upper, child->upper, high, true);
    if (child->alignment > layout->alignment)
        layout->alignment = child->alignment;
    if (child->public.size > 0)
        add_data(layout, (part_t){child, displacement, stride, count, layout->public.size}, low,
                 high);
    if (sticky)
        layout_pad(layout);
}

void layout_pad(layout_t *layout)
{
    if (layout == NULL || layout->upper.marked || (!sticky && layout->lower.marked))
        return;
    MPI_Aint rest = moved(layout->upper.value, scaled(-1, layout->lower.value)) % layout->alignment;
    if (rest != 0)
        layout->upper.value = moved(layout->upper.value, layout->alignment - rest);
}

void layout_resize(layout_t *layout, MPI_Aint lb, MPI_Aint extent)
{
    if (layout == NULL)
        return;
    layout->lower = (bound_t){lb, true, true};
    layout->upper = (bound_t){moved(lb, extent), true, true};
}

layout_t *layout_end(layout_t *layout)
{
    if (layout == NULL)
        return NULL;
    strata_type_t *type = &layout->public;
    if (layout->broken || type->size < 0) {
        layout_release(type);
        return NULL;
    }
    layout->lower.marked &= sticky;
    layout->upper.marked &= sticky;
    layout->lower.known = layout->upper.known = true;
    type->lb = layout->lower.value;
    type->extent = moved(layout->upper.value, scaled(-1, type->lb));
    type->contiguous = type->dense && (type->extent == type->size || type->size == 0);
    return layout;
}

const strata_type_t *layout_part(const strata_type_t *type, size_t index, MPI_Count *count)
{
    const layout_t *layout = (const layout_t *)type;
    if (index >= layout->part_count)
        return NULL;
    *count = layout->parts[index].count;
    return &layout->parts[index].child->public;
}

void layout_part_place(const strata_type_t *type, size_t index, MPI_Aint *displacement,
                       MPI_Aint *stride)
{
    const part_t *part = &((const layout_t *)type)->parts[index];
    *displacement = part->displacement;
    *stride = part->stride;
}

void layout_hold(const strata_type_t *type)
{
    if (type != NULL && !type->predefined)
        atomic_fetch_add_explicit(&((layout_t *)type)->holders, 1, memory_order_relaxed);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program has nested its types */
void layout_release(const strata_type_t *type)
{
    layout_t *layout = (layout_t *)type;
    if (type == NULL || type->predefined ||
        atomic_fetch_sub_explicit(&layout->holders, 1, memory_order_acq_rel) != 1)
        return;
    for (size_t i = 0; i < layout->part_count; i++)
        layout_release(&layout->parts[i].child->public);
    free(layout);
}
