/* Indexes the units of a binary by address, and their functions when they are first needed. */
#include "tool/report/symbols/debug_index.h"

#include "tool/report/base/heap.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/param.h>

/* Returns the end of the code that the linker discarded, or 0. */
static uint64_t add_ranges(spans_t *spans, Dwarf_Die *die, size_t item)
{
    uint64_t discarded_end = 0;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        /* Linkers write 1 where 0 would end a list. */
        if (start <= 1)
            discarded_end = MAX(discarded_end, end);
        else if (start < end)
            HEAP_PUSH(spans->spans, spans->count) = (span_t){start, end, item};
    }
    return discarded_end;
}

debug_index_t debug_index_build(Dwarf *dwarf)
{
    debug_index_t index = {0};
    Dwarf_CU *cu = NULL;
    uint8_t type;
    Dwarf_Die die;
    while (dwarf != NULL && dwarf_get_units(dwarf, cu, &cu, NULL, &type, &die, NULL) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        uint64_t discarded_end = add_ranges(&index.spans, &die, index.unit_count);
        HEAP_PUSH(index.units, index.unit_count) =
            (unit_t){.lines = die, .tree = die, .discarded_end = discarded_end};
    }
    spans_sort(&index.spans);
    return index;
}

void debug_index_free(debug_index_t *index)
{
    for (size_t i = 0; i < index->unit_count; i++) {
        free(index->units[i].spans.spans);
        free(index->units[i].functions);
    }
    free(index->units);
    free(index->spans.spans);
}

/* Functions lie anywhere: in namespaces, modules, local classes and other functions. */
static void add_functions(unit_t *unit, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD(die, parent)
    {
        if (dwarf_tag(&die) == DW_TAG_subprogram) {
            size_t before = unit->spans.count;
            uint64_t discarded_end = add_ranges(&unit->spans, &die, unit->function_count);
            unit->discarded_end = MAX(unit->discarded_end, discarded_end);
            if (unit->spans.count > before)
                HEAP_PUSH(unit->functions, unit->function_count) = die;
        }
        if (depth < DIE_DEPTH_LIMIT)
            add_functions(unit, &die, depth + 1);
    }
}

static void index_unit(unit_t *unit)
{
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->lines.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr != NULL)
        unit->tree = split;
    add_functions(unit, &unit->tree, 0);
    spans_sort(&unit->spans);
    unit->indexed = true;
}

unit_t *debug_index_unit(debug_index_t *index, uint64_t address)
{
    const span_t *span = spans_find(&index->spans, address);
    if (span == NULL)
        return NULL;
    unit_t *unit = &index->units[span->item];
    if (!unit->indexed)
        index_unit(unit);
    return unit;
}

Dwarf_Die *debug_index_function(const unit_t *unit, uint64_t address)
{
    const span_t *span = spans_find(&unit->spans, address);
    return span != NULL ? &unit->functions[span->item] : NULL;
}
