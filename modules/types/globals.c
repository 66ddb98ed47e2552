/* The symbol table gives a variable's extent, and the debug information its type. Units are read
 * only until the type is found, that of the calling code first. */
#include "globals.h"

#include "debug.h"
#include "dwarf_type.h"
#include "scope.h"
#include "symbols.h"

#include <dwarf.h>
#include <strata/chain.h>

static symbol_t *symbol_declared_by(const symbols_t *symbols, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    return symbols_named(symbols, name != NULL ? name : die_name(die));
}

uintptr_t globals_address_of(binary_t *binary, Dwarf_Die *declaration)
{
    const symbols_t *symbols = symbols_of(binary);
    const symbol_t *symbol = symbols != NULL ? symbol_declared_by(symbols, declaration) : NULL;
    return symbol != NULL && symbol->start < SYMBOL_THREAD_LOCAL ? binary->base + symbol->start : 0;
}

static symbol_t *symbol_of(const symbols_t *symbols, Dwarf_Die *die, bool *at_start)
{
    *at_start = true;
    if (!dwarf_hasattr(die, DW_AT_location))
        return symbol_declared_by(symbols, die);
    place_t place = expression_locate(die, &(context_t){0});
    if ((place.kind != PLACE_MEMORY && place.kind != PLACE_THREAD_LOCAL) || place.indirect)
        return NULL;
    /* In a split unit, gcc gives the address in the image for the offset. */
    if (place.kind == PLACE_THREAD_LOCAL && place.value >= symbols->thread_local_size)
        place.value -= symbols->thread_local_start;
    uint64_t start = place.value + (place.kind == PLACE_THREAD_LOCAL ? SYMBOL_THREAD_LOCAL : 0);
    symbol_t *symbol = symbols_at(symbols, start);
    *at_start = symbol != NULL && symbol->start == start;
    return symbol;
}

/* Gives each symbol of the unit its DIE. A definition wins over a declaration. */
static void match_unit(const symbols_t *symbols, unit_t *unit)
{
    unit_scan(unit);
    for (size_t i = 0; i < unit->static_count; i++) {
        Dwarf_Die *die = &unit->statics[i];
        bool at_start;
        symbol_t *symbol = symbol_of(symbols, die, &at_start);
        if (symbol == NULL || symbol->settled || symbol->die == die)
            continue;
        bool defined = symbol->die != NULL && dwarf_hasattr(symbol->die, DW_AT_location);
        /* Each routine has its own idea of a COMMON block, and EQUIVALENCE overlays variables. */
        if (!at_start || dwarf_tag(die) == DW_TAG_common_block ||
            (defined && dwarf_hasattr(die, DW_AT_location) && die_is_fortran(die)))
            symbol->shared = true;
        if (!defined)
            symbol->die = die;
    }
}

static bool take_type(symbol_t *symbol)
{
    const layout_t *layout = symbol->die != NULL ? type_layout_of(symbol->die) : NULL;
    if (symbol->shared || layout == NULL)
        return symbol->shared;
    size_t size = layout->public.size;
    bool is_descriptor = layout->fortran && layout->public.form == STRATA_FORM_POINTER;
    if (size != symbol->size && !((layout->flexible || is_descriptor) && size < symbol->size))
        return false;
    symbol->layout = layout;
    if (*die_name(symbol->die) != '\0')
        symbol->name = die_name(symbol->die);
    return true;
}

static STRATA_COLD void settle(binary_t *binary, symbol_t *symbol, binary_t *caller)
{
    const scope_t *scope =
        caller == binary ? scope_of_call(binary, (uintptr_t)strata_caller.address) : NULL;
    if (scope != NULL)
        match_unit(binary->symbols, scope->unit);
    units_list(binary);
    while (!take_type(symbol) && binary->units_scanned < binary->unit_count) {
        match_unit(binary->symbols, &binary->units[binary->units_scanned++]);
        debug_trim(binary);
    }
    symbol->settled = true;
}

static bool is_loaded(const binary_t *binary, uint64_t start)
{
    for (size_t i = 0; i < binary->segment_count; i++) {
        const ElfW(Phdr) *segment = &binary->segments[i];
        if (segment->p_type == PT_LOAD && start - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

void globals_visit_pointers(binary_t *binary, const object_t *object, pointer_visitor_t visit,
                            void *context)
{
    const size_t largest_descriptor = 512;
    const symbols_t *symbols = symbols_of(binary);
    for (size_t i = 0; symbols != NULL && i < symbols->count; i++) {
        symbol_t *symbol = &symbols->items[i];
        uintptr_t address = binary->base + symbol->start;
        if (!symbol->writable || symbol->start >= SYMBOL_THREAD_LOCAL ||
            symbol->size < sizeof(address) || symbol->size > largest_descriptor ||
            address % sizeof(address) != 0 || !is_loaded(binary, symbol->start) ||
            __atomic_load_n((const uintptr_t *)address, __ATOMIC_RELAXED) != object->public.start)
            continue;
        if (!symbol->settled)
            settle(binary, symbol, NULL);
        if (symbol->layout != NULL)
            visit(symbol->layout, address, symbol->name, context);
    }
}

bool globals_find(thread_t *thread, uintptr_t address, object_t *object)
{
    area_t area;
    if (!binary_area(thread, address, &area))
        return false;
    binary_t *binary = area.binary;
    if (binary->symbols == NULL && debug_lock()) {
        symbols_of(binary);
        debug_unlock();
    }
    uintptr_t bias = area.thread_local ? area.low - SYMBOL_THREAD_LOCAL : binary->base;
    symbol_t *symbol = binary->symbols != NULL ? symbols_at(binary->symbols, address - bias) : NULL;
    if (symbol == NULL)
        return false;
    if (!symbol->settled) {
        binary_t *caller = binary_at((uintptr_t)strata_caller.address);
        if (!debug_lock())
            return false;
        if (!symbol->settled)
            settle(binary, symbol, caller);
        debug_unlock();
    }
    *object =
        (object_t){.public = {area.thread_local ? STRATA_REGION_THREAD_LOCAL : STRATA_REGION_GLOBAL,
                              bias + symbol->start, symbol->size, symbol->name, .exact_size = true,
                              .exact_type = symbol->layout != NULL}};
    object_set_type(object, symbol->layout, 0);
    return true;
}
