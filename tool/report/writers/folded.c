/* Writes the input of flame graphs: a line for each stack, with its frames between semicolons and
 * then its weight. That is in samples or, for a run with none, in the profile's microseconds. */
#include "tool/report/writers/exports.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/stacks/state.h"

#include <stdlib.h>
#include <string.h>

extern const method_t method_stacks;

typedef struct fold {
    char *frames;
    uint64_t weight;
} fold_t;

/* The format has no escapes. Its readers take a leading '#' for a comment, and a number before the
 * weight for a second weight. */
static void add_frame(char **frames, const char *name)
{
    size_t start = *frames != NULL ? strlen(*frames) + 1 : 0;
    heap_append(frames, "%s%s", start > 0 ? ";" : "", name[0] != '\0' ? name : "?");
    char *frame = *frames + start;
    for (char *at = frame; *at != '\0'; at++) {
        if (*at == ';')
            *at = ':';
        else if ((*at == '#' && at == *frames) ||
                 (*at == ' ' && (at == frame || at[1 + strspn(at + 1, "0123456789. ")] == '\0')))
            *at = '_';
    }
}

static void add_place(char **frames, const place_t *place, pool_t *pool)
{
    const char *name = place->function != NULL ? place->function
                       : place->object != NULL ? basename(place->object)
                                               : "?";
    if (place->file != NULL)
        name = pool_format(pool, "%s (%s:%u)", name, place->file, place->line);
    add_frame(frames, name);
}

/* Takes over `frames`. */
static void add_fold(map_t *folds, char *frames, uint64_t weight)
{
    fold_t *fold = map_get(folds, frames, strlen(frames), sizeof(*fold), NULL);
    free(fold->frames);
    *fold = (fold_t){frames, spread_sum(fold->weight, weight)};
}

static char *root_of(const run_t *run, size_t job)
{
    return run->jobs.count > 1 ? heap_format("job_%zu", job + 1) : NULL;
}

static void add_samples(map_t *folds, const run_t *run, size_t job)
{
    const stacks_state_t *state = summary_peek(&run->jobs.items[job]->summary, &method_stacks);
    for (size_t i = 0; !state->hidden && i < state->time.count; i++) {
        const call_stack_t *stack = map_at(&state->time, i);
        char *frames = root_of(run, job);
        for (size_t k = 0; k < stack->count; k++)
            add_place(&frames, stack->frames[k], run->pool);
        if (stack->count == 0)
            add_frame(&frames, "(no stack)");
        add_fold(folds, frames, stack->threads);
    }
}

static void add_profile(map_t *folds, const run_t *run, size_t job)
{
    const profile_t *profile = &run->jobs.items[job]->summary.profile;
    for (size_t i = 0; i < profile->layers.count; i++) {
        const profile_layer_t *layer = map_at(&profile->layers, i);
        for (size_t k = 0; k < layer->sites.count; k++) {
            const tally_t *site = map_at(&layer->sites, k);
            char *frames = root_of(run, job);
            if (profile->layers.count > 1)
                add_frame(&frames, pool_format(run->pool, "stack %s (layer %ju)", layer->stack,
                                               (uintmax_t)layer->layer));
            const place_t place = site->place != NULL ? *site->place : (place_t){0};
            add_place(&frames, &(place_t){.function = place.function, .object = place.object},
                      run->pool);
            add_place(&frames,
                      &(place_t){.function = site->call, .file = place.file, .line = place.line},
                      run->pool);
            uint64_t ns = site->measures[MEASURE_NS].sum;
            add_fold(folds, frames, ns / 1000 + (ns % 1000 != 0));
        }
    }
}

static int by_frames(const void *a, const void *b)
{
    return strcmp((*(const fold_t *const *)a)->frames, (*(const fold_t *const *)b)->frames);
}

bool report_folded_write(const view_t *view, FILE *out)
{
    const run_t *run = view->run;
    map_t folds = {0};
    for (size_t job = 0; job < run->jobs.count; job++)
        add_samples(&folds, run, job);
    bool sampled = folds.count > 0;
    for (size_t job = 0; !sampled && job < run->jobs.count; job++)
        add_profile(&folds, run, job);
    if (folds.count == 0)
        fputs("strata: warning: this run has no stack samples and no profile to fold\n", stderr);

    fold_t **sorted = map_sorted(&folds, by_frames);
    for (size_t i = 0; i < folds.count; i++) {
        if (sorted[i]->weight > 0)
            fprintf(out, "%s %ju\n", sorted[i]->frames, (uintmax_t)sorted[i]->weight);
        free(sorted[i]->frames);
    }
    free(sorted);
    map_free(&folds);
    return true;
}
