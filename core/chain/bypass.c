/* Lists the words through which layers call one another, and switches them. */
#include "core/chain/bypass.h"

#include "core/chain/chain.h"
#include "core/chain/ends.h"
#include "core/chain/routes.h"
#include "core/chain/stack.h"
#include "core/loader/rebind.h"

#include <stdlib.h>
#include <strata/chain.h>

typedef struct detour {
    uintptr_t *place;
    uintptr_t usual;
    uintptr_t quiet;
    const image_t *image;
    int function;
} detour_t;

static detour_t *detours;
static size_t detour_count;
static STRATA_THREAD_LOCAL bool bypassing;
static bool begun;

/* What one layer's words may hold that has to change, and to what. */
typedef struct collection {
    const image_t *image;
    detour_t wanted[C_FUNCTIONS];
    size_t count;
    uintptr_t lowest;
    uintptr_t highest;
} collection_t;

__attribute__((no_sanitize_address, no_sanitize_thread)) static void collect_word(uintptr_t *word,
                                                                                  void *context)
{
    const collection_t *collection = context;
    if (*word < collection->lowest || *word > collection->highest)
        return;
    for (size_t i = 0; i < collection->count; i++) {
        if (*word != collection->wanted[i].usual)
            continue;
        /* Without memory, lower tools count a little too much. */
        detour_t *grown = realloc(detours, (detour_count + 1) * sizeof(*detours));
        if (grown == NULL)
            return;
        detours = grown;
        detours[detour_count] = collection->wanted[i];
        detours[detour_count].place = word;
        detours[detour_count++].image = collection->image;
        return;
    }
}

static bool collect_slot(const slot_t *slot, uintptr_t *target, void *context)
{
    (void)target;
    collect_word(slot->place, context);
    return false;
}

static void collect_layer(const layer_t *layer, collection_t *collection)
{
    collection->count = collection->highest = 0;
    collection->lowest = UINTPTR_MAX;
    for (int function = 0; function < C_FUNCTIONS; function++) {
        uintptr_t usual = (uintptr_t)chain_next(layer, function, false);
        uintptr_t quiet = (uintptr_t)chain_next(layer, function, true);
        if (usual == quiet && function != FUNCTION_MPI_Finalize)
            continue;
        collection->wanted[collection->count++] = (detour_t){NULL, usual, quiet, NULL, function};
        collection->lowest = usual < collection->lowest ? usual : collection->lowest;
        collection->highest = usual > collection->highest ? usual : collection->highest;
    }
    for (size_t m = 0; m < layer->member_count; m++) {
        collection->image = &layer->members[m];
        rebind_slots(collection->image, collect_slot, collection);
        rebind_visit_variables(collection->image, collect_word, collection);
    }
}

/* A word that the tool has changed meanwhile is left alone. */
static void switch_words(bool quiet)
{
    for (size_t first = 0, end; first < detour_count; first = end) {
        const image_t *image = detours[first].image;
        bool unlocked = rebind_unlock(image);
        for (end = first; end < detour_count && detours[end].image == image; end++) {
            const detour_t *detour = &detours[end];
            if (unlocked && *detour->place == (quiet ? detour->usual : detour->quiet))
                *detour->place = quiet ? detour->quiet : detour->usual;
        }
        rebind_lock(image);
    }
    stack_routes_switch(quiet);
    bypassing = quiet;
}

void bypass_begin(void)
{
    collection_t *collection = chain.count > 1 && !begun ? malloc(sizeof(*collection)) : NULL;
    if (collection == NULL)
        return;
    for (size_t i = 0; i < chain.count; i++)
        if (chain.layers[i]->source != LAYER_AHEAD)
            collect_layer(chain.layers[i], collection);
    free(collection);
    begun = true;
    routes_publish(ROUTES_TRAPPED);
    switch_words(true);
}

void bypass_finalized(void)
{
    if (!bypassing)
        return;
    for (size_t i = 0; i < detour_count; i++)
        if (detours[i].function == FUNCTION_MPI_Finalize)
            detours[i].quiet = (uintptr_t)ends_bottom(FUNCTION_MPI_Finalize);
    switch_words(true);
    for (size_t i = 0; i < detour_count; i++)
        if (detours[i].function == FUNCTION_MPI_Finalize)
            detours[i].usual = detours[i].quiet;
}

void bypass_end(void)
{
    if (!bypassing)
        return;
    switch_words(false);
    routes_publish(ROUTES_DIRECT);
    free(detours);
    detours = NULL;
    detour_count = 0;
    begun = false;
}

strata_function_t bypass_enter(frame_t *frame, strata_function_t top)
{
    if (!bypassing)
        return top;
    switch_words(false);
    frame_call(frame, top);
    switch_words(true);
    return NULL;
}

bool strata_is_bypassing(void)
{
    return bypassing;
}
