/* The method `stacks`: merges the stacks of all ranks, as STAT does. */
#include "tool/report/methods/stacks/state.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/stacks/samples.h"

#include <stdlib.h>
#include <string.h>

static void add_stack(map_t *stacks, const call_stack_t *from)
{
    size_t size = from->count * sizeof(const place_t *);
    char *key = heap_resize(heap_copy(from->frames, size), size + 1);
    key[size] = (char)(2 * from->failed + from->waiting);
    bool added;
    call_stack_t *stack = map_get(stacks, key, size + 1, sizeof(*stack), &added);
    if (added)
        *stack =
            (call_stack_t){(const place_t **)key, from->count, from->failed, from->waiting, {0}, 0};
    else
        free(key);
    ranks_merge(&stack->ranks, &from->ranks);
    stack->threads += from->threads;
}

static void add_sample(map_t *stacks, const sample_t *sample, ranks_t ranks)
{
    for (const trace_t *trace = sample->traces; trace < sample->traces + sample->count; trace++) {
        if (!trace->is_shown)
            continue;
        call_stack_t stack = {heap_zeroed((trace->count + 1) * sizeof(const place_t *)),
                              trace->count,
                              (trace->flags & STRATA_THREAD_FAILED) != 0,
                              trace->in_openmp,
                              ranks,
                              1};
        for (size_t i = 0; i < trace->count; i++)
            stack.frames[i] = trace->frames[i].place;
        add_stack(stacks, &stack);
        free(stack.frames);
    }
}

/* Words that are equal for threads in the same place, and end in a 0. A thread that computes is at
 * another line each time, so only its function counts. */
static void describe(const trace_t *trace, uintptr_t **words, size_t *count)
{
    bool computes = !trace->in_mpi && !trace->in_openmp &&
                    (trace->flags & (STRATA_THREAD_ASLEEP | STRATA_THREAD_FAILED)) == 0;
    size_t depth = trace->count;
    while (computes && depth > 0 && !trace->frames[depth - 1].place->application)
        depth--;
    for (size_t i = 0; i < depth; i++) {
        const place_t *place = trace->frames[i].place;
        HEAP_PUSH(*words, *count) =
            computes && i == depth - 1 ? (uintptr_t)place->function | 1 : (uintptr_t)place;
    }
    HEAP_PUSH(*words, *count) = 0;
}

static int compare_words(const void *left, const void *right)
{
    const uintptr_t *a = *(uintptr_t *const *)left, *b = *(uintptr_t *const *)right;
    for (; *a == *b && *a != 0; a++)
        b++;
    return ORDER(*a, *b);
}

static void add_class(map_t *classes, const rank_class_t *from)
{
    bool added;
    rank_class_t *class = map_get(classes, from->key, from->key_size, sizeof(*class), &added);
    if (added)
        *class = (rank_class_t){heap_copy(from->key, from->key_size), from->key_size, {0}};
    ranks_merge(&class->ranks, &from->ranks);
}

/* A rank's class is the set of its threads' places. */
static void add_to_class(map_t *classes, const sample_t *sample, ranks_t ranks)
{
    uintptr_t **threads = NULL, *key = NULL;
    size_t count = 0, length = 0;
    for (size_t i = 0; i < sample->count; i++) {
        uintptr_t *words = NULL;
        size_t used = 0;
        if (!sample->traces[i].is_shown)
            continue;
        describe(&sample->traces[i], &words, &used);
        HEAP_PUSH(threads, count) = words;
    }
    heap_sort(threads, count, sizeof(*threads), compare_words);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; (i == 0 || compare_words(&threads[i - 1], &threads[i]) != 0) &&
                           (k == 0 || threads[i][k - 1] != 0);
             k++)
            HEAP_PUSH(key, length) = threads[i][k];
    if (length > 0 && ranks.count > 0)
        add_class(classes, &(rank_class_t){key, length * sizeof(*key), ranks});
    for (size_t i = 0; i < count; i++)
        free(threads[i]);
    free(threads);
    free(key);
}

static void add_process(void *memory, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    stacks_state_t *state = memory;
    if (study->of_baseline || (!process->alive && ending_fate(process) == FATE_FINALIZED))
        return;
    samples_t samples = samples_read(process);
    if (samples.section.name.left > 0 &&
        gaps_check_version(&summary->gaps, process->rank, &samples.section, STRATA_SAMPLES_VERSION,
                           study->pool) &&
        samples.section.body.failed)
        gaps_add(&summary->gaps, process->rank, "have stacks that cannot be read");
    ranks_t ranks = {0};
    ranks_add(&ranks, process->rank);
    for (size_t i = 0; i < samples.count; i++)
        add_sample(&state->time, &samples.items[i], ranks);
    if (samples.count > 0) {
        add_sample(&state->space, samples_latest(&samples), ranks);
        add_to_class(&state->classes, samples_latest(&samples), ranks);
    }
    ranks_free(&ranks);
    samples_free(&samples);
}

static void merge(void *into, const void *from)
{
    stacks_state_t *state = into;
    const stacks_state_t *other = from;
    for (size_t i = 0; i < other->space.count; i++)
        add_stack(&state->space, map_at(&other->space, i));
    for (size_t i = 0; i < other->time.count; i++)
        add_stack(&state->time, map_at(&other->time, i));
    for (size_t i = 0; i < other->classes.count; i++)
        add_class(&state->classes, map_at(&other->classes, i));
}

static void conclude(void *state, conclusion_t *conclusion)
{
    ((stacks_state_t *)state)->hidden = conclusion->outcome == OUTCOME_FINISHED;
}

static void free_stacks(map_t *stacks)
{
    for (size_t i = 0; i < stacks->count; i++) {
        call_stack_t *stack = map_at(stacks, i);
        free(stack->frames);
        ranks_free(&stack->ranks);
    }
    map_free(stacks);
}

static void free_state(void *memory)
{
    stacks_state_t *state = memory;
    free_stacks(&state->space);
    free_stacks(&state->time);
    for (size_t i = 0; i < state->classes.count; i++) {
        rank_class_t *class = map_at(&state->classes, i);
        free(class->key);
        ranks_free(&class->ranks);
    }
    map_free(&state->classes);
}

static int compare_ranks(const ranks_t *a, const ranks_t *b)
{
    uint64_t first = ranks_size(a), second = ranks_size(b);
    return first != second ? ORDER(first, second) : ORDER(ranks_first(a), ranks_first(b));
}

static int compare_stacks(const void *left, const void *right)
{
    const call_stack_t *a = *(const call_stack_t *const *)left;
    const call_stack_t *b = *(const call_stack_t *const *)right;
    int order = ORDER(b->failed, a->failed);
    order = order != 0 ? order : compare_ranks(&a->ranks, &b->ranks);
    order = order != 0 ? order : ORDER(a->waiting, b->waiting);
    for (size_t i = 0; order == 0 && i < a->count && i < b->count; i++)
        order = place_compare(a->frames[i], b->frames[i]);
    return order != 0 ? order : ORDER(a->count, b->count);
}

const call_stack_t **stacks_sorted(const map_t *stacks)
{
    return map_sorted(stacks, compare_stacks);
}

static int compare_classes(const void *left, const void *right)
{
    return compare_ranks(&(*(const rank_class_t *const *)left)->ranks,
                         &(*(const rank_class_t *const *)right)->ranks);
}

const rank_class_t **stacks_classes(const stacks_state_t *state)
{
    return map_sorted(&state->classes, compare_classes);
}

const method_t method_stacks = {.name = "stacks",
                                .order = 10,
                                .size = sizeof(stacks_state_t),
                                .add_process = add_process,
                                .merge = merge,
                                .conclude = conclude,
                                .free = free_state,
                                .text = stacks_text,
                                .json = stacks_json,
                                .dot = stacks_dot};
