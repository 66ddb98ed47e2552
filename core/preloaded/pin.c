/* Holds binaries in memory through the loader's handles. */
#include "core/loader/pin.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct copies {
    image_t *images;
    size_t count;
    size_t capacity;
} copies_t;

static bool copy_one(const image_t *image, void *context)
{
    copies_t *copies = context;
    char *path = copies->count < copies->capacity ? strdup(image->path) : NULL;
    if (path == NULL)
        return false;
    copies->images[copies->count] = *image;
    copies->images[copies->count++].path = path;
    return true;
}

/* dlopen waits for any load that is under way. NULL if the image has gone. */
static void *pin(const image_t *image)
{
    struct link_map *map;
    void *handle = dlopen(image->path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL)
        dlerror(); /* the program must not find our error */
    else if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0 || map->l_ld != image->dynamic) {
        dlclose(handle);
        return NULL;
    }
    return handle;
}

void pin_visit(image_visitor_t visitor, void *context)
{
    copies_t copies = {.capacity = image_count()};
    copies.images = calloc(copies.capacity, sizeof(*copies.images));
    if (copies.images == NULL)
        return;
    image_visit(copy_one, &copies);

    bool going = true;
    for (size_t i = 0; i < copies.count; i++) {
        const image_t *image = &copies.images[i];
        void *handle = going && !image_is_initial(image) ? pin(image) : NULL;
        if (going && (handle != NULL || image_is_initial(image)))
            going = visitor(image, context);
        if (handle != NULL)
            dlclose(handle);
        free((void *)image->path);
    }
    free(copies.images);
}

void pin_for_good(const image_t *image, bool global)
{
    if (!image_is_initial(image))
        dlopen(image->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE | (global ? RTLD_GLOBAL : 0));
}
