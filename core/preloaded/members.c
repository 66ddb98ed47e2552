/* Gathers a layer's binaries, and keeps their globals apart from those of other layers. */
#include "core/preloaded/members.h"

#include "core/chain/message.h"
#include "core/loader/owner.h"
#include "core/loader/rebind.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <strata/stack.h>

bool members_image_of_file(const char *path, image_t *image)
{
    /* The loader compares files by their inodes, and runs nothing of one that it does not have. */
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    struct link_map *map;
    if (handle == NULL) {
        dlerror();
        return false;
    }
    return dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && image_of_address(map->l_ld, image);
}

const image_t *members_find(const char *needed)
{
    for (size_t i = chain.count; i-- > 0;)
        for (size_t m = 0; m < chain.layers[i]->member_count; m++)
            if (image_answers_to(&chain.layers[i]->members[m], needed))
                return &chain.layers[i]->members[m];
    return NULL;
}

bool members_has_wrappers(const image_t *image)
{
    for (size_t i = 1, count = image_symbol_count(image); i < count; i++) {
        const ElfW(Sym) *symbol = &image->symbols[i];
        char name[FUNCTION_NAME_MAX];
        bool shifted;
        if (symbol->st_shndx == SHN_UNDEF || ELF_SYMBOL_TYPE(symbol) != STT_FUNC)
            continue;
        int function = function_find(image_symbol_name(image, symbol), &shifted);
        if (function != NO_FUNCTION && !shifted &&
            (function < C_FUNCTIONS || image_imports(image, function_shifted_name(function, name))))
            return true;
    }
    return false;
}

static bool is_mpi(const ElfW(Sym) * symbol, const char *name, const void *shifted_only)
{
    (void)symbol;
    bool shifted;
    return function_find(name, &shifted) != NO_FUNCTION &&
           (shifted || !*(const bool *)shifted_only);
}

static bool imports_mpi(const image_t *image, bool shifted_only)
{
    return image_imports_any(image, is_mpi, &shifted_only);
}

static void take(layer_t *layer, const image_t *image)
{
    image_t *members = realloc(layer->members, (layer->member_count + 1) * sizeof(*members));
    layer->members = message_need_memory(members);
    layer->members[layer->member_count++] = *image;
}

static bool is_free(const image_t *image)
{
    return image->position > 0 && chain_owner_of(image) == NULL &&
           owner_of(image) == STRATA_OWNER_APPLICATION;
}

typedef struct gathering {
    layer_t *layer;
    size_t position;
    size_t files;
} gathering_t;

static bool take_if_new(const image_t *image, void *context)
{
    const gathering_t *gathering = context;
    layer_t *layer = gathering->layer;
    if (image->position <= gathering->position || chain_owner_of(image) != NULL)
        return true;
    /* The carrier that loaded them comes first, then the tool's files. */
    bool belongs = image->position <= gathering->position + gathering->files;
    if (!belongs && is_free(image)) {
        belongs = imports_mpi(image, false) || members_has_wrappers(image);
        for (size_t m = 0; m < layer->member_count; m++)
            belongs |= image_needs(image, &layer->members[m]);
    }
    if (belongs)
        take(layer, image);
    return true;
}

static bool take_if_needed(const image_t *image, void *context)
{
    layer_t *layer = ((const gathering_t *)context)->layer;
    bool needed = false;
    for (size_t m = 0; m < layer->member_count; m++)
        needed |= image_needs(&layer->members[m], image);
    /* One with wrappers is a layer of its own. */
    if (needed && is_free(image) && imports_mpi(image, true) && !members_has_wrappers(image))
        take(layer, image);
    return true;
}

static void gather(gathering_t gathering, image_visitor_t visitor)
{
    const layer_t *layer = gathering.layer;
    size_t before;
    do {
        before = layer->member_count;
        image_visit(visitor, &gathering);
    } while (layer->member_count != before);
}

void *strata_layer_symbol(const strata_instance_t *instance, const char *name)
{
    void *address = NULL;
    for (size_t m = 0; address == NULL && m < instance->member_count; m++)
        if (&instance->members[m] != instance->adapter)
            address = image_address_of(&instance->members[m], name);
    return address;
}

void members_take_new(layer_t *layer, size_t position, size_t files)
{
    gather((gathering_t){layer, position, files}, take_if_new);
}

void members_take_loaded(layer_t *layer, const image_t *image)
{
    take(layer, image);
    gather((gathering_t){.layer = layer}, take_if_needed);
}

typedef struct rivalry {
    const layer_t *layer;
    const slot_t *slot;
    bool unique;
    bool contested;
} rivalry_t;

static bool check_rival(const image_t *image, void *context)
{
    rivalry_t *rivalry = context;
    if (image_definition(image, rivalry->slot->name) == NULL)
        return true;
    const layer_t *owner = chain_owner_of(image);
    /* What libc or the MPI defines too, such as malloc or a Fortran common, is everyone's. */
    if (owner == NULL && owner_of(image) != STRATA_OWNER_APPLICATION) {
        rivalry->contested = false;
        return false;
    }
    /* A tool that came with the program is visible to all, even before it has become a layer. */
    if (owner != rivalry->layer && image->position > 0 &&
        (rivalry->unique || image_is_initial(image)) &&
        (owner != NULL || members_has_wrappers(image)))
        rivalry->contested = true;
    return true;
}

typedef struct ownership {
    const layer_t *layer;
    bool copied_libraries;
} ownership_t;

static bool bind_own(const slot_t *slot, uintptr_t *target, void *context)
{
    const ownership_t *ownership = context;
    const layer_t *layer = ownership->layer;
    bool shifted;
    if (function_find(slot->name, &shifted) != NO_FUNCTION)
        return false;
    for (size_t m = 0; m < layer->member_count; m++) {
        const ElfW(Sym) *symbol = image_definition(&layer->members[m], slot->name);
        if (symbol == NULL)
            continue;
        /* A copied library is not what the tool's DT_NEEDED names, so lazy binding would miss it.
         */
        rivalry_t rivalry = {layer, slot, ELF_SYMBOL_BINDING(symbol) == STB_GNU_UNIQUE,
                             ownership->copied_libraries};
        image_visit(check_rival, &rivalry);
        *target = (uintptr_t)image_address_of(&layer->members[m], slot->name);
        return rivalry.contested && *target != 0;
    }
    return false;
}

void members_bind_own(const layer_t *layer, bool copied_libraries)
{
    for (size_t m = 0; m < layer->member_count; m++)
        rebind_slots(&layer->members[m], bind_own, &(ownership_t){layer, copied_libraries});
}
