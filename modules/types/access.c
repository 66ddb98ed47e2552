#include "access.h"

#include "heap.h"
#include "judge.h"

enum {
    RUNS = 32,
    MOST_PIECES = 4096, /* of a datatype that joins objects; the rest is not checked */
};

static depth_t lesser(depth_t a, depth_t b)
{
    return a < b ? a : b;
}

/* Sets `low` and `high`. A span that leaves the address space ends with it. */
static void measure(access_t *access)
{
    const strata_type_t *type = access->type;
    MPI_Aint reach;
    access->low = access->address + (uintptr_t)type->true_lb;
    access->high = access->low + (uintptr_t)type->true_extent;
    if (__builtin_mul_overflow(access->count - 1, type->extent, &reach) ||
        (reach > 0 && __builtin_add_overflow(access->high, (uintptr_t)reach, &access->high)))
        access->high = UINTPTR_MAX;
    else if (reach < 0)
        access->low += (uintptr_t)reach;
}

/* Adjacent variables make one piece, but heap blocks never adjoin. */
static depth_t check_piece(access_t piece)
{
    depth_t depth = CHECKED_TYPE;
    for (object_t object, next;; piece.address = object_end(&object)) {
        measure(&piece);
        if (!object_find(piece.low, &object))
            return CHECKED_NOTHING;
        bool is_heap = object.public.region == STRATA_REGION_HEAP;
        MPI_Count room = (MPI_Count)(object_end(&object) - piece.low), size = piece.type->size;
        if (is_heap || piece.high <= object_end(&object) || room % size != 0 || room == 0)
            return lesser(depth, judge(&object, piece.low, &piece, true));
        access_t part = piece;
        part.count = room / size;
        measure(&part);
        if (!object_find(object_end(&object), &next))
            return lesser(depth, judge(&object, piece.low, &piece, false));
        depth = lesser(depth, judge(&object, piece.low, &part, true));
        piece.count -= part.count;
    }
}

static STRATA_COLD depth_t check_scattered(const access_t *access)
{
    strata_walk_t walk = strata_walk(access->type, (void *)access->address, access->count, true);
    strata_run_t runs[RUNS];
    depth_t depth = CHECKED_TYPE;
    size_t pieces = 0;
    for (size_t n; (n = types.datatypes->next(&walk, runs, RUNS)) > 0;) {
        for (const strata_run_t *run = runs; run < runs + n; run++) {
            access_t piece = *access;
            piece.type = types.datatypes->find(run->basic->handle);
            piece.count = run->bytes / run->basic->size;
            for (MPI_Count i = 0; i < run->blocks; i++) {
                if (piece.type == NULL || ++pieces > MOST_PIECES)
                    return CHECKED_NOTHING;
                piece.address = (uintptr_t)run->address + (uintptr_t)(i * run->stride);
                depth = lesser(depth, check_piece(piece));
            }
        }
    }
    return depth;
}

/* The word before a block is glibc's, and no part of any object. */
static bool is_chunk_header(uintptr_t address, uintptr_t *start)
{
    block_t block;
    *start = (address | (sizeof(size_t) - 1)) + 1;
    return *start % _Alignof(max_align_t) == 0 && heap_is_glibc() && shadow_at(*start, &block);
}

/* `base` is the call's argument. Displacements may lead from there into other objects. */
static depth_t check_block(access_t *access, uintptr_t base)
{
    const strata_type_t *type = access->type;
    measure(access);
    uintptr_t anchor = access->address + (uintptr_t)type->true_lb;
    object_t object;
    bool found = object_find(anchor, &object);
    if (type->by_address && (!found || (size_t)type->true_extent > object_end(&object) - anchor))
        return check_scattered(access);
    if (found)
        return judge(&object, anchor, access, true);
    /* Data that begins just past its variable has hardly been meant for an unknown neighbour. */
    if (base != anchor && base != 0 && object_find(base, &object) &&
        anchor >= object_end(&object) && anchor - object_end(&object) < object.public.size)
        return judge(&object, base, access, false);
    uintptr_t start;
    if (is_chunk_header(anchor, &start) && object_find(start, &object))
        return judge(&object, start, access, true);
    return CHECKED_NOTHING;
}

/* Blocks that follow one another are one. */
static bool is_plain(const strata_buffer_t *buffer, const int *peers)
{
    return buffer->counts.items == NULL && buffer->types == NULL && peers == NULL;
}

void access_check(const char *function, const char *role, const strata_buffer_t *buffer, int blocks,
                  const int *peers)
{
    const uintptr_t base = (uintptr_t)buffer->address;
    const bool plain = is_plain(buffer, peers), displaced = buffer->displacements.items != NULL;
    access_t access = {.function = function, .role = role};
    depth_t depth = DEPTHS;
    MPI_Count next = 0;
    for (int block = 0; block < (plain ? blocks > 0 : blocks); block++) {
        access.count = strata_block_count(buffer, block);
        if (plain && __builtin_mul_overflow(access.count, blocks, &access.count))
            access.count = -1;
        MPI_Count start = displaced ? strata_integer(buffer->displacements, block) : next;
        next = (MPI_Count)((uint64_t)next + (uint64_t)access.count);
        if (access.count <= 0 || (peers != NULL && peers[block] == MPI_PROC_NULL))
            continue;
        if (access.type == NULL || buffer->types != NULL)
            access.type = types.datatypes->find(strata_block_type(buffer, block));
        MPI_Count bytes;
        if (access.type == NULL || access.type->disputed ||
            __builtin_mul_overflow(access.count, access.type->size, &bytes)) {
            depth = CHECKED_NOTHING;
        } else if (bytes > 0) {
            uintptr_t step = buffer->types != NULL ? 1 : (uintptr_t)access.type->extent;
            access.address = base + (uintptr_t)start * step;
            access.block = plain ? -1 : block;
            depth = lesser(depth, check_block(&access, base));
        }
    }
    if (depth != DEPTHS)
        atomic_fetch_add_explicit(&types.buffers[depth], 1, memory_order_relaxed);
}
