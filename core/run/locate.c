/* Says whose code an address is, down to the wrappers and bindings that lie within the program. */
#include "core/chain/link.h"
#include "core/chain/survey.h"
#include "core/loader/owner.h"
#include "core/run/objects.h"

#include <stdlib.h>

/* A function in one of the application's binaries that is not the application's own. */
typedef struct guest {
    uintptr_t start;
    size_t size;
    strata_owner_t owner;
} guest_t;

/* Each binary's symbols are read once: dladdr would read them all for every call site. */
typedef struct host {
    struct host *older;
    const void *segments;
    guest_t *guests;
    size_t guest_count;
} host_t;

static host_t *newest;

static void list_guests(const image_t *image, host_t *host)
{
    for (size_t i = 1, count = image_symbol_count(image); i < count; i++) {
        const ElfW(Sym) *symbol = &image->symbols[i];
        if (symbol->st_shndx == SHN_UNDEF || ELF_SYMBOL_TYPE(symbol) != STT_FUNC)
            continue;
        strata_owner_t owner = owner_of_function(image_symbol_name(image, symbol));
        guest_t *grown = NULL;
        if (owner != STRATA_OWNER_APPLICATION)
            grown = realloc(host->guests, (host->guest_count + 1) * sizeof(*grown));
        if (grown != NULL) {
            host->guests = grown;
            grown[host->guest_count++] =
                (guest_t){image->base + symbol->st_value, symbol->st_size, owner};
        }
    }
}

static const host_t *host_of(const image_t *image)
{
    host_t *host = newest;
    while (host != NULL && host->segments != image->segments)
        host = host->older;
    if (host == NULL && (host = malloc(sizeof(*host))) != NULL) {
        *host = (host_t){.older = newest, .segments = image->segments};
        list_guests(image, host);
        newest = host;
    }
    return host;
}

strata_owner_t strata_locate(const void *address, strata_location_t *location)
{
    image_t image;
    survey_new_images();
    strata_owner_t owner = objects_locate(address, location);
    if (owner != STRATA_OWNER_APPLICATION || !image_of_address(address, &image))
        return owner;
    link_lock();
    const host_t *host = host_of(&image);
    for (size_t i = 0; host != NULL && i < host->guest_count; i++)
        if ((uintptr_t)address - host->guests[i].start < host->guests[i].size)
            owner = host->guests[i].owner;
    link_unlock();
    return owner;
}
