/* What happens in every process that inherits the preload, as it starts and as it ends. */
#include "core/chain/link.h"
#include "core/chain/modules.h"
#include "core/entry/function.h"
#include "core/loader/copy.h"
#include "core/loader/owner.h"
#include "core/loader/rebind.h"

#include <errno.h>
#include <stdlib.h>

typedef struct search {
    const char *name;
    bool found;
} search_t;

static bool find_other_definition(const image_t *image, void *context)
{
    search_t *search = context;
    search->found = !owner_is_strata(image) && image_definition(image, search->name) != NULL;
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

/* A program that is linked with its MPI learns of a mistake in the configuration before main. One
 * that opens it later is linked by its first call. */
__attribute__((constructor)) static void preload_begin(void)
{
    int error = errno;
    image_visit(answer_probes, NULL);
    link_chain();
    errno = error;
}

static void remove_copies(int status, void *context)
{
    (void)status;
    (void)context;
    copy_remove_all();
}

__attribute__((destructor)) static void preload_end(void)
{
    if (!link_is_done())
        return;
    modules_close();
    /* A handler that is added now runs after the last destructor, which may still read a copy. */
    if (on_exit(remove_copies, NULL) != 0)
        copy_remove_all();
}
