/* The method `stacks`: merges the stacks of all ranks, as STAT does. */
#include "tool/report/methods/stacks/state.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/stacks/samples.h"

#include <stdlib.h>
#include <string.h>

static call_stack_t *add_stack(map_t *stacks, const call_stack_t *from)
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
    return stack;
}

/* The entries of a state to which a process with some samples adds its rank. */
typedef struct shares {
    call_stack_t **stacks; /* once for each thread */
    size_t count;
    rank_class_t *class; /* or NULL */
} shares_t;

static void shares_free(void *memo)
{
    free((void *)((shares_t *)memo)->stacks);
}

static void add_sample(shares_t *shares, map_t *stacks, const sample_t *sample)
{
    for (const trace_t *trace = sample->traces; trace < sample->traces + sample->count; trace++) {
        if (!trace->is_shown)
            continue;
        call_stack_t stack = {heap_zeroed((trace->count + 1) * sizeof(const place_t *)),
                              trace->count,
                              (trace->flags & STRATA_THREAD_FAILED) != 0,
                              trace->in_openmp,
                              {0},
                              0};
        for (size_t i = 0; i < trace->count; i++)
            stack.frames[i] = trace->frames[i].place;
        HEAP_PUSH(shares->stacks, shares->count) = add_stack(stacks, &stack);
        free(stack.frames);
    }
}

static void add_samples(stacks_state_t *state, const samples_t *samples, const process_t *process)
{
    static const memo_kind_t kind = {sizeof(shares_t), shares_free};
    const uint64_t key[] = {(uintptr_t)state, process->rank != RANK_UNKNOWN};
    bool added;
    shares_t *shares =
        commons_memo(process->payload.commons, &kind, samples->memo, key, sizeof(key), &added);
    if (added) {
        for (size_t i = 0; i < samples->count; i++)
            add_sample(shares, &state->time, &samples->items[i]);
        add_sample(shares, &state->space, samples_latest(samples));
        if (process->rank != RANK_UNKNOWN)
            shares->class = classes_get(&state->classes, samples_latest(samples));
    }
    for (size_t i = 0; i < shares->count; i++) {
        ranks_add(&shares->stacks[i]->ranks, process->rank);
        shares->stacks[i]->threads++;
    }
    if (shares->class != NULL)
        ranks_add(&shares->class->ranks, process->rank);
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
    if (samples.count > 0)
        add_samples(state, &samples, process);
}

static void merge(void *into, const void *from)
{
    stacks_state_t *state = into;
    const stacks_state_t *other = from;
    for (size_t i = 0; i < other->space.count; i++)
        add_stack(&state->space, map_at(&other->space, i));
    for (size_t i = 0; i < other->time.count; i++)
        add_stack(&state->time, map_at(&other->time, i));
    classes_merge(&state->classes, &other->classes);
}

static bool has_label(const place_t *place)
{
    return place->file != NULL || place->object != NULL ||
           (place->function != NULL && !place->application);
}

static void archive_frame(archive_t *archive, void *item, void *context)
{
    (void)context;
    const place_t **place = item;
    archive_place(archive, place);
    archive_require(archive, *place != NULL && has_label(*place));
}

static void archive_stack(archive_t *archive, void *item, void *context)
{
    (void)context;
    call_stack_t *stack = item;
    ARCHIVE_ARRAY(archive, stack->frames, stack->count, archive_frame, NULL);
    ARCHIVE_NUMBER(archive, stack->failed);
    ARCHIVE_NUMBER(archive, stack->waiting);
    archive_ranks(archive, &stack->ranks);
    ARCHIVE_NUMBER(archive, stack->threads);
}

static void keep_stack(archive_t *archive, void *item, void *stacks)
{
    call_stack_t *stack = item;
    if (!archive_failed(archive))
        add_stack(stacks, stack);
    free(stack->frames);
    ranks_free(&stack->ranks);
}

static void archive_state(archive_t *archive, void *memory)
{
    stacks_state_t *state = memory;
    archive_map(archive, &state->space, sizeof(call_stack_t), archive_stack, keep_stack,
                &state->space);
    archive_map(archive, &state->time, sizeof(call_stack_t), archive_stack, keep_stack,
                &state->time);
    classes_archive(archive, &state->classes);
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
    classes_free(&state->classes);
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
                                .archive = archive_state,
                                .conclude = conclude,
                                .free = free_state,
                                .text = stacks_text,
                                .json = stacks_json,
                                .dot = stacks_dot};
