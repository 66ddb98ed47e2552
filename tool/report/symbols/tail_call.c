/* Follows DWARF's call sites (DWARF 5, section 3.4, and GNU's forerunner of it) through jumps. */
#include "tool/report/symbols/tail_call.h"

#include "tool/report/symbols/function_name.h"
#include "tool/report/symbols/source.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <string.h>
#include <strings.h>

enum {
    VISIT_LIMIT = 64
};

typedef struct search {
    binary_t *binary;
    pool_t *pool;
    const char *call;
    uint64_t return_address;
    const void *visited[VISIT_LIMIT]; /* functions, by their DIEs */
    size_t visited_count;
    place_t place; /* has a file once one is found */
    bool ambiguous;
} search_t;

typedef void (*site_visitor_t)(search_t *search, unit_t *unit, Dwarf_Die *site);

/* Each attribute has a standard name and GNU's. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned standard, unsigned gnu,
                               Dwarf_Attribute *attribute)
{
    return dwarf_attr(die, standard, attribute) ? attribute : dwarf_attr(die, gnu, attribute);
}

static bool has_flag(Dwarf_Die *die, unsigned standard, unsigned gnu)
{
    Dwarf_Attribute attribute;
    bool flag;
    return dwarf_formflag(either(die, standard, gnu, &attribute), &flag) == 0 && flag;
}

/* An address within the site's instruction, or 0. */
static uint64_t address_of(Dwarf_Die *site)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    if (dwarf_formaddr(either(site, DW_AT_call_return_pc, DW_AT_low_pc, &attribute), &address) == 0)
        return address - 1;
    return dwarf_formaddr(dwarf_attr(site, DW_AT_call_pc, &attribute), &address) == 0 ? address : 0;
}

/* Returns the callee's symbol, or NULL for a call through a pointer. */
static const char *callee_of(Dwarf_Die *site, Dwarf_Die *callee)
{
    Dwarf_Attribute attribute;
    if (!dwarf_formref_die(either(site, DW_AT_call_origin, DW_AT_abstract_origin, &attribute),
                           callee) ||
        dwarf_tag(callee) != DW_TAG_subprogram)
        return NULL;
    return function_symbol_of_die(callee);
}

/* Whether the symbol is `call` in C or in one of the Fortran bindings. */
static bool is_binding_of(const char *symbol, const char *call)
{
    size_t length = strlen(call);
    if (length > 2 && strcmp(call + length - 2, "_c") == 0 && strcmp(symbol, call) != 0)
        length -= 2;
    if (strncasecmp(symbol, call, length) != 0)
        return false;
    const char *suffix = symbol + length;
    return suffix[strspn(suffix, "_")] == '\0' || strncasecmp(suffix, "_f08", 4) == 0;
}

/* Whether a function of another binary cannot jump on to the MPI call: it is another of MPI's, or
 * one of the C library, which this process has too. */
static bool is_dead_end(const char *symbol)
{
    return strncasecmp(symbol, "MPI_", 4) == 0 || strncasecmp(symbol, "PMPI_", 5) == 0 ||
           strncmp(symbol, "_Zd", 3) == 0 /* operator delete */ ||
           dlsym(RTLD_DEFAULT, symbol) != NULL;
}

static void visit_sites(search_t *search, unit_t *unit, Dwarf_Die *scope, site_visitor_t visit,
                        unsigned depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD(die, scope)
    {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            visit(search, unit, &die);
        else if (tag != DW_TAG_subprogram && depth < DIE_DEPTH_LIMIT)
            visit_sites(search, unit, &die, visit, depth + 1);
    }
}

static void visit_jump(search_t *search, unit_t *unit, Dwarf_Die *site);

static void enter_function(search_t *search, unit_t *unit, Dwarf_Die *function)
{
    for (size_t i = 0; i < search->visited_count; i++)
        if (search->visited[i] == function->addr)
            return;
    bool lists_all = has_flag(function, DW_AT_call_all_calls, DW_AT_GNU_all_call_sites) ||
                     has_flag(function, DW_AT_call_all_tail_calls, DW_AT_GNU_all_tail_call_sites);
    if (!lists_all || search->visited_count == VISIT_LIMIT) {
        search->ambiguous = true;
        return;
    }
    search->visited[search->visited_count++] = function->addr;
    visit_sites(search, unit, function, visit_jump, 0);
}

/* A site may name a declaration, of which the unit has several clones or no definition at all. */
static void enter_callee(search_t *search, unit_t *unit, Dwarf_Die *callee, const char *symbol)
{
    bool is_code = dwarf_hasattr(callee, DW_AT_low_pc) || dwarf_hasattr(callee, DW_AT_ranges);
    const void *declaration = function_declaration(callee).addr;
    bool found = false;
    for (size_t i = 0; i < unit->function_count; i++) {
        Dwarf_Die *function = &unit->functions[i];
        if (is_code ? function->addr == callee->addr
                    : function_declaration(function).addr == declaration) {
            enter_function(search, unit, function);
            found = true;
        }
    }
    if (found)
        return;

    uint64_t address = symbol_table_address(&search->binary->table, symbol);
    unit_t *home = debug_index_unit(&search->binary->index, address);
    Dwarf_Die *function = home != NULL ? debug_index_function(home, address) : NULL;
    if (function != NULL)
        enter_function(search, home, function);
    else if (!is_dead_end(symbol))
        search->ambiguous = true;
}

static void visit_jump(search_t *search, unit_t *unit, Dwarf_Die *site)
{
    if (search->ambiguous || !has_flag(site, DW_AT_call_tail_call, DW_AT_GNU_tail_call))
        return;
    Dwarf_Die callee;
    const char *symbol = callee_of(site, &callee);
    if (symbol == NULL) {
        search->ambiguous = true;
    } else if (!is_binding_of(symbol, search->call)) {
        enter_callee(search, unit, &callee, symbol);
    } else {
        place_t place = source_place(search->binary, address_of(site), search->pool);
        search->ambiguous = place.file == NULL || !place.application ||
                            (search->place.file && place_compare(&place, &search->place) != 0);
        search->place = place;
    }
}

static void visit_call(search_t *search, unit_t *unit, Dwarf_Die *site)
{
    if (address_of(site) + 1 != search->return_address)
        return;
    Dwarf_Die callee;
    const char *symbol = callee_of(site, &callee);
    if (symbol != NULL && !is_binding_of(symbol, search->call))
        enter_callee(search, unit, &callee, symbol);
}

bool tail_call_place(binary_t *binary, uint64_t address, const char *call, pool_t *pool,
                     place_t *place)
{
    unit_t *unit = debug_index_unit(&binary->index, address);
    Dwarf_Die *function = unit != NULL ? debug_index_function(unit, address) : NULL;
    if (function == NULL)
        return false;

    search_t search = {.binary = binary, .pool = pool, .call = call, .return_address = address + 1};
    visit_sites(&search, unit, function, visit_call, 0);
    if (search.ambiguous || search.place.file == NULL)
        return false;
    *place = search.place;
    return true;
}
