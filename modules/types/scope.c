#include "scope.h"

#include "debug.h"
#include "pushes.h"
#include "table.h"

#include <dwarf.h>
#include <strata/hash.h>

static table_t scopes;

static void add_level(scope_t *scope, Dwarf_Die *die)
{
    if (array_grow(&scope->levels, scope->level_count, sizeof(*die)))
        scope->levels[scope->level_count++] = *die;
}

/* gcc gives no addresses to a block that has all those of its parent. */
static bool holds_pc(const scope_t *scope, Dwarf_Die *block)
{
    if (dwarf_hasattr(block, DW_AT_low_pc) || dwarf_hasattr(block, DW_AT_ranges))
        return dwarf_haspc(block, scope->pc) == 1;
    return dwarf_tag(block) == DW_TAG_lexical_block;
}

static bool is_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine;
}

static bool find_levels(scope_t *scope, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD(die, parent)
    {
        int tag = dwarf_tag(&die);
        if (depth == DIE_DEPTH || !is_block(tag) || !holds_pc(scope, &die))
            continue;
        if (tag == DW_TAG_inlined_subroutine)
            add_level(scope, &die);
        if (find_levels(scope, &die, depth + 1) || tag == DW_TAG_inlined_subroutine)
            return true;
    }
    return false;
}

scope_t *scope_of_call(binary_t *binary, uintptr_t resume)
{
    if (binary == NULL || debug_open(binary) == NULL)
        return NULL;
    scope_t *scope = table_get(&scopes, strata_mix((uintptr_t)binary, 0) ^ resume, sizeof(*scope));
    if (scope != NULL && scope->binary == NULL) {
        Dwarf_Die function;
        scope->binary = binary;
        scope->pc = resume - 1 - binary->base;
        scope->unit = units_find(binary, scope->pc, &function);
        if (scope->unit != NULL) {
            add_level(scope, &function);
            find_levels(scope, &function, 0);
#ifdef __x86_64__
            if (scope->unit->by_clang && scope->unit->optimised)
                scope->pushed = pushes_at(binary, &function, scope->pc);
#endif
        }
    }
    return scope != NULL && scope->level_count > 0 ? scope : NULL;
}

context_t scope_context(scope_t *scope, const frame_t *frame)
{
    context_t context = {
        .base = scope->binary->base, .frame = frame, .pc = scope->pc, .pushed = scope->pushed};
    expression_find_frame_base(&context, scope->levels);
    return context;
}

typedef struct walk {
    const scope_t *scope;
    bool visible_only;
    variable_visitor_t visit;
    void *context;
} walk_t;

static void visit_block(const walk_t *walk, Dwarf_Die *block, bool visible, size_t level, int depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD(die, block)
    {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            walk->visit(&(variable_t){die, visible, tag == DW_TAG_formal_parameter, level},
                        walk->context);
        if (depth == DIE_DEPTH || (!is_block(tag) && tag != DW_TAG_GNU_formal_parameter_pack))
            continue;
        bool inside = visible && (!is_block(tag) || holds_pc(walk->scope, &die));
        if (inside || !walk->visible_only)
            visit_block(walk, &die, inside, level + (tag == DW_TAG_inlined_subroutine), depth + 1);
    }
}

void scope_visit(scope_t *scope, bool visible_only, variable_visitor_t visit, void *context)
{
    visit_block(&(walk_t){scope, visible_only, visit, context}, scope->levels, true, 0, 0);
}

static position_t position_in(unit_t *unit)
{
    Dwarf_Attribute folder;
    return (position_t){dwarf_formstring(dwarf_attr(&unit->skeleton, DW_AT_comp_dir, &folder)),
                        NULL, 0, 0};
}

position_t scope_position_of(const scope_t *scope, Dwarf_Addr pc)
{
    position_t position = position_in(scope->unit);
    Dwarf_Line *row = dwarf_getsrc_die(&scope->unit->skeleton, pc);
    if (row != NULL && (position.file = dwarf_linesrc(row, NULL, NULL)) != NULL) {
        dwarf_lineno(row, &position.line);
        dwarf_linecol(row, &position.column);
    }
    return position;
}

position_t scope_position(scope_t *scope, size_t level)
{
    if (level + 1 >= scope->level_count)
        return scope_position_of(scope, scope->pc);
    position_t position = position_in(scope->unit);
    Dwarf_Die *call = &scope->levels[level + 1];
    Dwarf_Files *files;
    Dwarf_Word file, line, column = 0;
    size_t count;
    if (die_number(call, DW_AT_call_file, &file) && die_number(call, DW_AT_call_line, &line) &&
        dwarf_getsrcfiles(&scope->unit->skeleton, &files, &count) == 0 &&
        (position.file = dwarf_filesrc(files, file, NULL, NULL)) != NULL) {
        die_number(call, DW_AT_call_column, &column);
        position.line = (int)line;
        position.column = (int)column;
    }
    return position;
}
