/* Connects Fortran entry points, bindings and gates. */
#include "core/chain/fortran.h"

#include "core/chain/chain.h"
#include "core/chain/library.h"
#include "core/entry/stubs.h"
#include "core/loader/owner.h"
#include "core/loader/pin.h"
#include "core/loader/rebind.h"

#include <string.h>

typedef struct search {
    const char *name;
    image_t image;
    void *address;
} search_t;

/* Usually a binding, but a library of the program's may define the name, and then it wins as it
 * would without us. */
static bool find_definition(const image_t *image, void *context)
{
    search_t *search = context;
    void *address = image->position > 0 ? image_address_of(image, search->name) : NULL;
    if (address == NULL || owner_of(image) == STRATA_OWNER_TOOL || chain_owner_of(image) != NULL)
        return true;
    search->image = *image;
    search->address = address;
    return false;
}

strata_function_t fortran_bottom(int function)
{
    search_t search = {.name = function_name(function)};
    search.address = (void *)library_function(function);
    if (search.address == NULL)
        image_visit(find_definition, &search);
    if (search.address == NULL)
        return NULL;
    pin_for_good(&search.image, false);
    __atomic_store_n(&stub_heads[function], (strata_function_t)search.address, __ATOMIC_RELEASE);
    return chain_is_empty() ? stub_heads[function] : stub_mark(function);
}

bool fortran_link(int function)
{
    strata_function_t top = chain_top(0, function);
    if (top != NULL)
        __atomic_store_n(&stub_entries[function], top, __ATOMIC_RELEASE);
    return top != NULL;
}

/* Open MPI's bindings call PMPI_X, and MPICH's call both that and MPI_X. */
static bool to_gate(const slot_t *slot, uintptr_t *target, void *context)
{
    (void)context;
    bool shifted;
    int function = function_find(slot->name, &shifted);
    if (function == NO_FUNCTION || function >= C_FUNCTIONS || slot->variable)
        return false;
    *target = (uintptr_t)stub_gate(function);
    return true;
}

void fortran_adopt_binding(const image_t *image)
{
    rebind_slots(image, to_gate, NULL);
}

static bool is_other_spelling(const ElfW(Sym) * symbol, const char *name, const void *context)
{
    (void)context;
    bool shifted;
    int function = function_find(name, &shifted);
    if (function < C_FUNCTIONS || shifted || symbol->st_shndx != SHN_UNDEF ||
        strcmp(name, function_name(function)) == 0)
        return false;
    /* mpi_init may as well be a C function of the program's, or of a bignum library's. */
    search_t search = {.name = name};
    image_visit(find_definition, &search);
    return search.address != NULL && owner_is_fortran_binding(&search.image);
}

static bool to_entry(const slot_t *slot, uintptr_t *target, void *context)
{
    bool shifted;
    if (slot->variable || !is_other_spelling(slot->symbol, slot->name, context))
        return false;
    *target = (uintptr_t)stub_entry(function_find(slot->name, &shifted));
    return true;
}

void fortran_adopt_caller(const image_t *image)
{
    if (image_imports_any(image, is_other_spelling, NULL))
        rebind_slots(image, to_entry, NULL);
}
