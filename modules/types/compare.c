/* Both sides repeat, so only one period of each is looked at. */
#include "compare.h"

#include "table.h"

#include <pthread.h>
#include <strata/hash.h>

enum {
    RUNS = 32,
    KEPT = 64,
    WIDEST_NUMBER = 16,
};

/* An array of the program's around all the data. */
typedef struct row {
    const layout_t *item;
    uintptr_t start, end;
    size_t period; /* 0 if it has one item, which may be flexible */
} row_t;

/* Adjacent numbers of one basic type. */
typedef struct piece {
    uintptr_t start, end;
    const strata_basic_t *basic;
    size_t unit; /* half of a complex number */
    misfit_t *worst;
} piece_t;

static uintptr_t least(uintptr_t a, uintptr_t b)
{
    return a < b ? a : b;
}

static void note(const piece_t *piece, fit_t fit, uintptr_t address)
{
    if (fit > piece->worst->fit)
        *piece->worst = (misfit_t){fit, address, piece->basic};
}

static fit_t fit_of_forms(strata_class_t wanted, strata_form_t found)
{
    if ((wanted == STRATA_CLASS_FLOATING || wanted == STRATA_CLASS_COMPLEX) !=
        (found == STRATA_FORM_FLOATING))
        return FIT_BAD;
    if ((wanted == STRATA_CLASS_LOGICAL) != (found == STRATA_FORM_LOGICAL) ||
        (wanted == STRATA_CLASS_SIGNED && found == STRATA_FORM_UNSIGNED) ||
        (wanted == STRATA_CLASS_UNSIGNED && found == STRATA_FORM_SIGNED))
        return FIT_NEAR;
    return FIT_GOOD;
}

/* Programs send whole objects as characters, and that does no harm. */
static bool is_characters(const piece_t *piece)
{
    return piece->unit == 1 && piece->basic->kind != STRATA_CLASS_LOGICAL;
}

static void match_numbers(const piece_t *piece, const strata_layout_t *number, uintptr_t at,
                          uintptr_t from)
{
    if (number->form == STRATA_FORM_STORAGE)
        return;
    if (is_characters(piece))
        note(piece, piece->end - piece->start < number->size ? FIT_NEAR : FIT_GOOD, from);
    else if (number->size != piece->unit || ((at - piece->start) & (piece->unit - 1)) != 0)
        note(piece, FIT_BAD, from);
    else
        note(piece, fit_of_forms(piece->basic->kind, number->form), from);
}

static void match(const piece_t *piece, const layout_t *layout, uintptr_t at, uintptr_t from,
                  uintptr_t to);

static void match_items(const piece_t *piece, const layout_t *item, uintptr_t first, uintptr_t from,
                        uintptr_t to)
{
    size_t size = item->public.size;
    if (item->uniform != NULL) {
        match(piece, item, first, from, to);
        return;
    }
    uintptr_t at = from - (from - first) % size;
    for (size_t i = 0; i <= piece->unit && at < to; i++, at += size)
        match(piece, item, at, i == 0 ? from : at, least(to, at + size));
}

static void match_members(const piece_t *piece, const strata_layout_t *record, uintptr_t at,
                          uintptr_t from, uintptr_t to)
{
    bool gaps_fit = record->incomplete || is_characters(piece);
    for (size_t i = layout_member_near(record, from - at); i < record->member_count; i++) {
        uintptr_t start = at + record->members[i].offset;
        uintptr_t end = at + least(layout_member_end(record, i), to - at);
        if (start >= to)
            break;
        if (start > from && !gaps_fit)
            note(piece, FIT_BAD, from);
        from = start > from ? start : from;
        if (from < end) {
            match(piece, layout_of(record->members[i].layout), start, from, end);
            from = end;
        }
    }
    if (from < to && !gaps_fit)
        note(piece, FIT_BAD, from);
}

/* The piece covers the bytes from `from` to `to` of a value that begins at `at`. */
static void match(const piece_t *piece, const layout_t *layout, uintptr_t at, uintptr_t from,
                  uintptr_t to)
{
    if (layout->uniform != NULL)
        match_numbers(piece, &layout->uniform->public, at, from);
    else if (layout->public.form == STRATA_FORM_ARRAY)
        match_items(piece, layout_of(layout->public.element), at, from, to);
    else
        match_members(piece, &layout->public, at, from, to);
}

static void match_piece(const row_t *row, uintptr_t start, size_t size, const strata_basic_t *basic,
                        misfit_t *worst)
{
    size_t unit = (size_t)basic->size >> (basic->kind == STRATA_CLASS_COMPLEX);
    const piece_t piece = {start, start + size, basic, unit, worst};
    uintptr_t from = start > row->start ? start : row->start, to = least(piece.end, row->end);
    if (basic->kind == STRATA_CLASS_BYTE || from >= to || (unit & (unit - 1)) != 0 ||
        (is_characters(&piece) && size >= WIDEST_NUMBER))
        return;
    if (row->period == 0)
        match(&piece, row->item, row->start, from, to);
    else
        match_items(&piece, row->item, row->start, from, to);
}

/* Goes down to the innermost array that holds all the data. */
static row_t narrow(const strata_object_t *object, uintptr_t low, uintptr_t high)
{
    row_t row = {layout_of(object->layout), object->start + object->offset,
                 layout_typed_end(object), object->count > 1 ? object->layout->size : 0};
    while (row.item->uniform == NULL && row.item->public.member_count > 0 && low >= row.start &&
           high <= row.end) {
        const strata_layout_t *record = &row.item->public;
        uintptr_t at = row.period > 0 ? low - (low - row.start) % row.period : row.start;
        size_t index = layout_member_near(record, low - at);
        const strata_layout_t *inner = record->members[index].layout;
        size_t end =
            least(layout_member_end(record, index), row.period > 0 ? row.period : SIZE_MAX);
        if (low - at < record->members[index].offset || high - at > end)
            break;
        bool is_array = inner->form == STRATA_FORM_ARRAY;
        row =
            (row_t){layout_of(is_array ? inner->element : inner),
                    at + record->members[index].offset, high, is_array ? inner->element->size : 0};
    }
    if (row.item->uniform != NULL)
        row.period = row.item->uniform->public.size;
    return row;
}

/* How many of `count` things, `stride` apart, meet different parts of the row's items. */
static MPI_Count distinct(const row_t *row, MPI_Count count, MPI_Aint stride)
{
    if (row->period == 0 || count <= 1)
        return count;
    size_t a = row->period, b = (stride < 0 ? -(size_t)stride : (size_t)stride) % a;
    while (b != 0) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return (MPI_Count)least((uintptr_t)count, row->period / a);
}

static size_t match_walk(const row_t *row, strata_walk_t walk, misfit_t *worst)
{
    strata_run_t runs[RUNS];
    size_t work = 0;
    for (size_t n; worst->fit != FIT_BAD && (n = types.datatypes->next(&walk, runs, RUNS)) > 0;) {
        for (const strata_run_t *run = runs; run < runs + n; run++) {
            MPI_Count blocks = distinct(row, run->blocks, run->stride);
            for (MPI_Count i = 0; i < blocks && worst->fit != FIT_BAD; i++, work++)
                match_piece(row, (uintptr_t)run->address + (uintptr_t)(i * run->stride),
                            (size_t)run->bytes, run->basic, worst);
        }
    }
    return work;
}

/* Long walks that have passed. A type is held, so that no other gets its address. */
static struct {
    const strata_type_t *type;
    uint64_t circumstances;
} passed[KEPT];
static pthread_mutex_t passed_lock = PTHREAD_MUTEX_INITIALIZER;

static void match_derived(const row_t *row, const access_t *access, misfit_t *worst)
{
    const strata_type_t *type = access->type;
    MPI_Count count = distinct(row, access->count, type->extent);
    strata_walk_t walk = strata_walk(type, (const void *)access->address, count, true);
    if (type->elements * count <= RUNS || access->low < row->start || access->high > row->end) {
        match_walk(row, walk, worst);
        return;
    }
    size_t phase =
        row->period > 0 ? (access->low - row->start) % row->period : access->low - row->start;
    uint64_t key =
        strata_mix(strata_mix(strata_mix(0, (uintptr_t)row->item), phase), (uint64_t)count);
    size_t slot = strata_mix(key, (uintptr_t)type) % KEPT;
    pthread_mutex_lock(&passed_lock);
    bool known = passed[slot].type == type && passed[slot].circumstances == key;
    pthread_mutex_unlock(&passed_lock);
    if (known || match_walk(row, walk, worst) <= RUNS || worst->fit != FIT_GOOD)
        return;
    types.datatypes->hold(type);
    pthread_mutex_lock(&passed_lock);
    const strata_type_t *old = passed[slot].type;
    passed[slot].type = type;
    passed[slot].circumstances = key;
    pthread_mutex_unlock(&passed_lock);
    types.datatypes->release(old);
}

misfit_t compare(const object_t *object, const access_t *access)
{
    misfit_t worst = {FIT_GOOD, 0, NULL};
    const strata_type_t *type = access->type;
    if (object->public.layout == NULL ||
        (type->basic != NULL && type->basic->kind == STRATA_CLASS_BYTE))
        return worst;
    row_t row = narrow(&object->public, access->low, access->high);
    if (row.item->uniform != NULL && row.item->uniform->public.form == STRATA_FORM_STORAGE)
        return worst;
    if (type->contiguous && type->basic != NULL && type->basic->kind != STRATA_CLASS_PAIR)
        match_piece(&row, access->low, access->high - access->low, type->basic, &worst);
    else
        match_derived(&row, access, &worst);
    return worst;
}
