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

static bool is_probe(const image_t *image, const ElfW(Sym) * symbol)
{
    bool shifted;
    if (symbol->st_shndx != SHN_UNDEF || ELF_SYMBOL_BINDING(symbol) != STB_WEAK)
        return false;
    search_t search = {image_symbol_name(image, symbol), false};
    if (function_find(search.name, &shifted) == NO_FUNCTION || shifted)
        return false;
    image_visit(find_other_definition, &search);
    return !search.found;
}

static bool to_nothing(const slot_t *slot, uintptr_t *target, void *image)
{
    *target = 0;
    return is_probe(image, slot->symbol);
}

/* A program may ask whether a function exists by a weak reference. Our entry points must not make
 * it believe in an MPI, or a function, that is not there. */
static bool answer_probes(const image_t *image, void *context)
{
    (void)context;
    for (size_t i = 1, limit = image_import_limit(image); i < limit; i++) {
        if (is_probe(image, &image->symbols[i])) {
            rebind_slots(image, to_nothing, (void *)image);
            break;
        }
    }
    return image_is_initial(image);
}

void assemble_begin(void)
{
    image_visit(answer_probes, NULL);
}
