/* Keeps our entry points from answering a program's question whether a function exists. */
#include "core/chain/assemble.h"
#include "core/loader/owner.h"
#include "core/loader/rebind.h"

typedef struct search {
    const char *name;
    bool found;
} search_t;

static bool find_other_definition(const image_t *image, void *context)
{
    search_t *search = context;
    search->found =
        image_definition(image, search->name) != NULL && owner_of(image) != STRATA_OWNER_TOOL;
    return !search->found;
}

static bool is_probe(const ElfW(Sym) * symbol, const char *name, const void *context)
{
    (void)context;
    bool shifted;
    if (ELF_SYMBOL_BINDING(symbol) != STB_WEAK || function_find(name, &shifted) == NO_FUNCTION ||
        shifted)
        return false;
    search_t search = {name, false};
    image_visit(find_other_definition, &search);
    return !search.found;
}

static bool to_nothing(const slot_t *slot, uintptr_t *target, void *context)
{
    *target = 0;
    return slot->symbol->st_shndx == SHN_UNDEF && is_probe(slot->symbol, slot->name, context);
}

/* A program may ask whether a function exists by a weak reference. Our entry points must not make
 * it believe in an MPI, or a function, that is not there. */
static bool answer_probes(const image_t *image, void *context)
{
    if (image_imports_any(image, is_probe, context))
        rebind_slots(image, to_nothing, context);
    return image_is_initial(image);
}

void assemble_begin(void)
{
    image_visit(answer_probes, NULL);
}
