#include "site_lookup.h"

#include <dwarf.h>
#include <string.h>

static bool is_in_unit(const listed_site_t *site, const scope_t *scope)
{
    /* Link-time optimisation makes units named <artificial>. */
    const char *name = die_name(&scope->unit->root);
    return name[0] == '<' || strcmp(site->unit, basename(name)) == 0;
}

/* NULL unless all the allocations on the line agree. */
static const listed_site_t *site_at(const site_table_t *table, scope_t *scope, size_t level,
                                    bool *crowded)
{
    position_t position = scope_position(scope, level);
    const listed_site_t *found = NULL;
    for (const listed_site_t *site = table->sites; site < table->sites + table->count; site++) {
        if (position.line < site->first || position.line > site->last || position.file == NULL ||
            strcmp(site->file, basename(position.file)) != 0 || !is_in_unit(site, scope))
            continue;
        if (site->flags & STRATA_SITE_BYSTANDER)
            *crowded = true;
        else if (found != NULL && (found->shape != site->shape || found->flags != site->flags))
            return NULL;
        else
            found = site;
    }
    return found;
}

/* What the machine function has of another site. */
typedef struct traces {
    scope_t *scope;
    const listed_site_t *site;
    bool function, call;
} traces_t;

static void note_function(traces_t *traces, Dwarf_Die *die)
{
    Dwarf_Word line;
    traces->function |= die_number(die, DW_AT_decl_line, &line) &&
                        (int)line >= traces->site->function_first &&
                        (int)line <= traces->site->function_last;
}

static int line_of_call(const scope_t *scope, Dwarf_Die *die, int tag)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr resume;
    Dwarf_Word line;
    if (tag == DW_TAG_inlined_subroutine)
        return die_number(die, DW_AT_call_line, &line) ? (int)line : 0;
    unsigned name = tag == DW_TAG_call_site ? DW_AT_call_return_pc : DW_AT_low_pc;
    if ((tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) ||
        dwarf_formaddr(dwarf_attr(die, name, &attribute), &resume) != 0)
        return 0;
    return scope_position_of(scope, resume - 1).line;
}

static void find_traces(traces_t *traces, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD(die, parent)
    {
        int tag = dwarf_tag(&die), line = line_of_call(traces->scope, &die, tag);
        traces->call |= line >= traces->site->first && line <= traces->site->last;
        if (traces->call)
            return;
        if (tag == DW_TAG_inlined_subroutine)
            note_function(traces, &die);
        if (depth < DIE_DEPTH && (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block))
            find_traces(traces, &die, depth + 1);
    }
}

/* An optimiser makes one call of the allocations in two branches, and gives it the line of either.
 * So each one of another type in the same function must still have a call of its own. */
static bool may_be_merged(const site_table_t *table, scope_t *scope, const listed_site_t *own)
{
    /* clang gives such a call no line. */
    if (scope->unit->by_clang)
        return false;
    for (const listed_site_t *site = table->sites; site < table->sites + table->count; site++) {
        if (site->unit != own->unit || site->layout == NULL || site->shape == own->shape)
            continue;
        traces_t traces = {scope, site, site->function_first == own->function_first, false};
        note_function(&traces, scope->levels);
        find_traces(&traces, scope->levels, 0);
        if (traces.function && !traces.call)
            return true;
    }
    return false;
}

site_type_t site_lookup(scope_t *scope)
{
    const site_table_t *table = site_table_of(scope->binary);
    const listed_site_t *site = NULL;
    bool crowded = false;
    for (size_t level = scope->level_count; table != NULL && level-- > 0;) {
        site = site_at(table, scope, level, &crowded);
        if (site == NULL || !(site->flags & STRATA_SITE_FORWARDS))
            break;
    }
    if (site == NULL)
        return (site_type_t){NULL, 0};
    site_type_t type = {site->layout, site->flags};
    if (type.layout != NULL && scope->unit->optimised &&
        (crowded || may_be_merged(table, scope, site)))
        type.flags &= ~(unsigned)STRATA_SITE_EXACT;
    return type;
}
