#include "units.h"

#include "debug.h"
#include "table.h"

#include <dwarf.h>
#include <string.h>

enum {
    UNITS_PER_TRIM = 16
};

typedef struct function_range {
    Dwarf_Addr low, high;
    Dwarf_Die die;
} function_range_t;

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target) != NULL;
}

bool die_number(Dwarf_Die *die, unsigned attribute, Dwarf_Word *number)
{
    Dwarf_Attribute found;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), number) == 0;
}

const char *die_name(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    return name != NULL ? name : "";
}

/* After link-time optimisation, only the unit of the abstract origin has the language. */
static int language_of(Dwarf_Die *die)
{
    Dwarf_Die origin = *die, unit;
    for (int depth = 0; depth < 4 && dwarf_hasattr(&origin, DW_AT_abstract_origin); depth++)
        die_follow(&origin, DW_AT_abstract_origin, &origin);
    return dwarf_diecu(&origin, &unit, NULL, NULL) != NULL ? dwarf_srclang(&unit) : -1;
}

bool die_is_fortran(Dwarf_Die *die)
{
    enum {
        FORTRAN_18 = 0x2d
    };
    int language = language_of(die);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08 || language == FORTRAN_18;
}

bool die_is_c(Dwarf_Die *die)
{
    enum {
        C_17 = 0x2c
    };
    int language = language_of(die);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11 || language == C_17;
}

void units_list(binary_t *binary)
{
    if (binary->units_listed || debug_open(binary) == NULL)
        return;
    binary->units_listed = true;
    Dwarf_Die die;
    uint8_t kind;
    for (Dwarf_CU *cu = NULL;
         dwarf_get_units(binary->dwarf, cu, &cu, NULL, &kind, &die, NULL) == 0;) {
        if (kind != DW_UT_compile && kind != DW_UT_skeleton)
            continue;
        if (!array_grow(&binary->units, binary->unit_count, sizeof(unit_t)))
            break;
        binary->units[binary->unit_count++] = (unit_t){.skeleton = die, .root = die};
        if (binary->unit_count % UNITS_PER_TRIM == 0)
            debug_trim(binary);
    }
}

static void add_function(unit_t *unit, Dwarf_Die *die)
{
    Dwarf_Addr base, low, high;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
        if (low > 1 && /* else the linker has dropped it */
            array_grow(&unit->functions, unit->function_count, sizeof(function_range_t)))
            unit->functions[unit->function_count++] = (function_range_t){low, high, *die};
    /* clang says this of optimised functions only. */
    if (unit->by_clang &&
        (dwarf_hasattr(die, DW_AT_call_all_calls) || dwarf_hasattr(die, DW_AT_GNU_all_call_sites)))
        unit->optimised = true;
}

/* Looks at the first operation only: libdw keeps each expression that it has decoded. */
static bool is_static(Dwarf_Die *die)
{
    Dwarf_Attribute location;
    Dwarf_Block block;
    if (dwarf_attr(die, DW_AT_location, &location) == NULL)
        return dwarf_hasattr(die, DW_AT_declaration) && dwarf_hasattr(die, DW_AT_external);
    if (dwarf_formblock(&location, &block) != 0 || block.length == 0)
        return false;
    unsigned first = block.data[0];
    return first == DW_OP_addr || first == DW_OP_addrx || first == DW_OP_GNU_addr_index ||
           first == DW_OP_const4u || first == DW_OP_const8u || first == DW_OP_constx ||
           first == DW_OP_GNU_const_index;
}

static void scan_children(unit_t *unit, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD(die, parent)
    {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_declaration))
            continue;
        if (tag == DW_TAG_subprogram)
            add_function(unit, &die);
        if ((tag == DW_TAG_variable || tag == DW_TAG_common_block) && is_static(&die) &&
            array_grow(&unit->statics, unit->static_count, sizeof(die)))
            unit->statics[unit->static_count++] = die;
        if (depth < DIE_DEPTH && tag != DW_TAG_common_block && tag != DW_TAG_enumeration_type)
            scan_children(unit, &die, depth + 1);
    }
}

/* gcc records its options, of which the last -O counts. Without them we must assume the worst. */
static bool gcc_optimised(const char *producer)
{
    const char *last = NULL;
    for (const char *at = producer; (at = strstr(at, " -O")) != NULL; at++)
        last = at;
    if (strncmp(producer, "GNU ", 4) != 0 || strstr(producer, " -g") == NULL)
        return true;
    return last != NULL && last[3] != '0';
}

void unit_scan(unit_t *unit)
{
    if (unit->scanned)
        return;
    unit->scanned = true;
    Dwarf_Die split;
    uint8_t kind;
    if (dwarf_cu_info(unit->skeleton.cu, NULL, &kind, NULL, &split, NULL, NULL, NULL) == 0 &&
        kind == DW_UT_skeleton && split.addr != NULL)
        unit->root = split;
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr(&unit->root, DW_AT_producer, &attribute));
    unit->by_clang = producer != NULL && strstr(producer, "clang") != NULL;
    unit->optimised = !unit->by_clang && (producer == NULL || gcc_optimised(producer));
    scan_children(unit, &unit->root, 0);
}

unit_t *units_find(binary_t *binary, Dwarf_Addr pc, Dwarf_Die *function)
{
    units_list(binary);
    /* One by one, as clang writes no table of addresses. Of several that claim an inline function,
     * the linker has kept the first one's code. */
    for (size_t u = 0; u < binary->unit_count; u++) {
        unit_t *unit = &binary->units[u];
        if (u % UNITS_PER_TRIM == UNITS_PER_TRIM - 1)
            debug_trim(binary);
        if (dwarf_haspc(&unit->skeleton, pc) != 1)
            continue;
        unit_scan(unit);
        for (size_t i = 0; i < unit->function_count; i++) {
            if (pc >= unit->functions[i].low && pc < unit->functions[i].high) {
                *function = unit->functions[i].die;
                return unit;
            }
        }
    }
    return NULL;
}
