/* Turns a layout into runs. A walk keeps no stack: its offset alone leads back to its place. */
#include "walk.h"

#include "layout.h"

typedef struct sink {
    strata_run_t *runs;
    size_t count, capacity;
    MPI_Count offset, end;
    bool typed;
} sink_t;

/* Makes one more piece part of the last run, if it adjoins it or keeps its stride. */
static inline bool extend(strata_run_t *last, MPI_Aint address, MPI_Count bytes)
{
    MPI_Aint distance = moved(address, scaled(-1, (MPI_Aint)last->address));
    if (last->blocks == 1 && distance == last->bytes) {
        last->bytes += bytes;
        return true;
    }
    if (bytes != last->bytes ||
        (last->blocks > 1 && distance != scaled(last->blocks, last->stride)))
        return false;
    if (last->blocks++ == 1)
        last->stride = distance;
    return true;
}

static inline bool append(sink_t *sink, MPI_Aint address, MPI_Count bytes, MPI_Count blocks,
                          MPI_Aint stride, const strata_basic_t *basic)
{
    strata_run_t *next = &sink->runs[sink->count];
    if (sink->count == 0 || blocks > 1 || next[-1].basic != basic ||
        !extend(next - 1, address, bytes)) {
        if (sink->count == sink->capacity)
            return false;
        *next = (strata_run_t){(char *)address, bytes, blocks, stride, sink->offset, basic};
        sink->count++;
    }
    sink->offset += bytes * blocks;
    return sink->offset < sink->end;
}

/* Like all below, it returns whether the sink takes more. */
static inline bool emit(sink_t *sink, MPI_Aint address, MPI_Count bytes, MPI_Count blocks,
                        MPI_Aint stride, const strata_basic_t *basic)
{
    MPI_Count room = sink->end - sink->offset;
    if (strata_likely(bytes * blocks <= room))
        return append(sink, address, bytes, blocks, stride, basic);
    MPI_Count whole = room / bytes;
    if (whole == 0 || append(sink, address, bytes, whole, stride, basic))
        append(sink, moved(address, scaled(whole, stride)), room % bytes, 1, 0, basic);
    return false;
}

/* For items that are each one piece. `skip` is less than their size. */
static inline bool visit_pieces(sink_t *sink, const layout_t *item, MPI_Aint address,
                                MPI_Count count, MPI_Aint stride, MPI_Count skip)
{
    const strata_basic_t *basic = sink->typed ? item->leaf : NULL;
    MPI_Count size = item->public.size;
    address = moved(address, item->public.true_lb);
    if (count == 1 || stride == size)
        return emit(sink, moved(address, skip), count * size - skip, 1, 0, basic);
    if (skip == 0)
        return emit(sink, address, size, count, stride, basic);
    return emit(sink, moved(address, skip), size - skip, 1, 0, basic) &&
           emit(sink, moved(address, stride), size, count - 1, stride, basic);
}

static inline bool is_one_piece(const sink_t *sink, const layout_t *item)
{
    return item->public.dense && (!sink->typed || item->leaf != NULL);
}

static const part_t *part_at(const layout_t *layout, MPI_Count offset)
{
    size_t low = 0, high = offset > 0 ? layout->part_count : 0;
    while (low + 1 < high) {
        size_t middle = low + (high - low) / 2;
        if (layout->parts[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &layout->parts[low];
}

/* Visits `count` items, `stride` apart, but for their first `skip` bytes. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program has nested its types */
static bool visit(sink_t *sink, const layout_t *item, MPI_Aint address, MPI_Count count,
                  MPI_Aint stride, MPI_Count skip)
{
    /* Repetitions of a single repetition are one, if the inner keeps the outer's pace. */
    while (!is_one_piece(sink, item) && item->part_count == 1) {
        const part_t *part = item->parts;
        if (part->count > 1 && count > 1 && scaled(part->count, part->stride) != stride)
            break;
        address = moved(address, part->displacement);
        stride = part->count > 1 ? part->stride : stride;
        count *= part->count;
        item = part->child;
    }
    if (skip >= item->public.size) {
        MPI_Count passed = skip / item->public.size;
        address = moved(address, scaled(passed, stride));
        count -= passed;
        skip %= item->public.size;
    }
    if (is_one_piece(sink, item))
        return visit_pieces(sink, item, address, count, stride, skip);

    const part_t *part = part_at(item, skip), *end = item->parts + item->part_count;
    for (skip -= part->offset; count > 0; count--, part = item->parts) {
        for (; part < end; part++, skip = 0) {
            MPI_Aint start = moved(address, part->displacement);
            if (!(skip == 0 && is_one_piece(sink, part->child)
                      ? visit_pieces(sink, part->child, start, part->count, part->stride, 0)
                      : visit(sink, part->child, start, part->count, part->stride, skip)))
                return false;
        }
        address = moved(address, stride);
    }
    return true;
}

size_t walk_next(strata_walk_t *walk, strata_run_t *runs, size_t capacity)
{
    const strata_type_t *type = walk->type;
    if (walk->offset < 0 || walk->offset >= walk->end || type->size == 0)
        return 0;
    sink_t sink = {runs, 0, capacity, walk->offset, walk->end, walk->typed};
    visit(&sink, (const layout_t *)type, (MPI_Aint)walk->buffer, (walk->end - 1) / type->size + 1,
          type->extent, walk->offset);
    walk->offset = sink.offset;
    return sink.count;
}
