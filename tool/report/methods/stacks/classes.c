/* A rank's class is the set of its threads' places. */
#include "tool/report/methods/stacks/classes.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

static void describe(rank_class_t *class, const trace_t *trace)
{
    bool computes = !trace->in_mpi && !trace->in_openmp &&
                    (trace->flags & (STRATA_THREAD_ASLEEP | STRATA_THREAD_FAILED)) == 0;
    size_t depth = trace->count;
    while (computes && depth > 0 && !trace->frames[depth - 1].place->application)
        depth--;
    const char *function = computes && depth > 0 ? trace->frames[--depth].place->function : NULL;
    for (size_t i = 0; i < depth; i++)
        HEAP_PUSH(class->steps, class->step_count) = (step_t){trace->frames[i].place, NULL};
    HEAP_PUSH(class->steps, class->step_count) = (step_t){NULL, function};
}

/* Any order will do that is the same throughout one process. */
static int compare_threads(const void *left, const void *right)
{
    const step_t *a = *(const step_t *const *)left, *b = *(const step_t *const *)right;
    for (; a->place == b->place && a->place != NULL; a++)
        b++;
    return a->place != b->place ? ORDER((uintptr_t)a->place, (uintptr_t)b->place)
                                : ORDER((uintptr_t)a->function, (uintptr_t)b->function);
}

static rank_class_t *add_class(map_t *classes, const rank_class_t *from)
{
    bool added;
    size_t size = from->step_count * sizeof(step_t);
    rank_class_t *class = map_get(classes, from->steps, size, sizeof(*class), &added);
    if (added)
        *class = (rank_class_t){heap_copy(from->steps, size), from->step_count, {0}};
    ranks_merge(&class->ranks, &from->ranks);
    return class;
}

/* The threads of `loose` may come in any order, and more than once. */
static rank_class_t *add_loose(map_t *classes, const rank_class_t *loose)
{
    const step_t **threads = NULL;
    size_t count = 0;
    for (size_t i = 0; i < loose->step_count; i++)
        if (i == 0 || loose->steps[i - 1].place == NULL)
            HEAP_PUSH(threads, count) = &loose->steps[i];
    heap_sort((void *)threads, count, sizeof(const step_t *), compare_threads);

    rank_class_t class = {heap_resize(NULL, loose->step_count * sizeof(step_t)), 0, loose->ranks};
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && compare_threads(&threads[i - 1], &threads[i]) == 0)
            continue;
        const step_t *step = threads[i];
        do
            class.steps[class.step_count++] = *step;
        while (step++->place != NULL);
    }
    rank_class_t *kept = add_class(classes, &class);
    free(class.steps);
    free((void *)threads);
    return kept;
}

rank_class_t *classes_get(map_t *classes, const sample_t *sample)
{
    rank_class_t class = {0};
    for (size_t i = 0; i < sample->count; i++)
        if (sample->traces[i].is_shown)
            describe(&class, &sample->traces[i]);
    rank_class_t *kept = class.step_count > 0 ? add_loose(classes, &class) : NULL;
    free(class.steps);
    return kept;
}

void classes_merge(map_t *into, const map_t *from)
{
    for (size_t i = 0; i < from->count; i++)
        add_class(into, map_at(from, i));
}

static void archive_step(archive_t *archive, void *item, void *context)
{
    (void)context;
    step_t *step = item;
    archive_place(archive, &step->place);
    if (step->place == NULL)
        archive_text(archive, &step->function);
}

static void archive_class(archive_t *archive, void *item, void *context)
{
    (void)context;
    rank_class_t *class = item;
    ARCHIVE_ARRAY(archive, class->steps, class->step_count, archive_step, NULL);
    archive_ranks(archive, &class->ranks);
}

static void class_free(rank_class_t *class)
{
    free(class->steps);
    ranks_free(&class->ranks);
}

static void keep_class(archive_t *archive, void *item, void *classes)
{
    rank_class_t *class = item;
    if (archive_require(archive, class->ranks.count > 0 && class->step_count > 0 &&
                                     class->steps[class->step_count - 1].place == NULL))
        add_loose(classes, class);
    class_free(class);
}

void classes_archive(archive_t *archive, map_t *classes)
{
    archive_map(archive, classes, sizeof(rank_class_t), archive_class, keep_class, classes);
}

void classes_free(map_t *classes)
{
    for (size_t i = 0; i < classes->count; i++)
        class_free(map_at(classes, i));
    map_free(classes);
}
