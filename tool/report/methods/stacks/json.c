/* The keys `stacks`, `stacks_over_time` and `stack_classes`, and the `stack` of a crash. */
#include "tool/report/methods/stacks/state.h"

#include "tool/report/writers/json_report.h"

#include <stdlib.h>
#include <string.h>

static json_t *frames_of(const call_stack_t *stack)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < stack->count; i++) {
        const place_t *place = stack->frames[i];
        json_array_append_new(frames, place->application || place->file != NULL
                                          ? report_json_place(place)
                                          : json_pack("{s:s*, s:s*}", "function", place->function,
                                                      "object", place->object));
    }
    return frames;
}

static void add_entry(json_t *document, const char *key, json_t *entry, size_t job)
{
    if (job > 0)
        report_json_set(entry, "job", report_json_number(job));
    json_array_append_new(method_json_array(document, key), entry);
}

static void add_to_crash(json_t *document, const call_stack_t *stack, size_t job)
{
    json_t *findings = json_object_get(document, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        const char *rank = json_string_value(json_object_get(finding, "ranks"));
        if (strcmp(json_string_value(json_object_get(finding, "kind")), "crash") == 0 &&
            (size_t)json_integer_value(json_object_get(finding, "job")) == job &&
            (rank[0] != '\0' ? ranks_contain(&stack->ranks, (uint32_t)strtoul(rank, NULL, 10))
                             : stack->ranks.count == 0))
            report_json_set(finding, "stack", frames_of(stack));
    }
}

static void add_view(json_t *document, const map_t *view, const char *key, const char *unit,
                     size_t job)
{
    const call_stack_t **stacks = stacks_sorted(view);
    for (size_t i = 0; i < view->count; i++) {
        const call_stack_t *stack = stacks[i];
        json_t *entry =
            json_pack("{s:o, s:o, s:o}", "ranks", report_json_ranks(&stack->ranks), unit,
                      report_json_number(stack->threads), "frames", frames_of(stack));
        report_json_set(entry, "failed", stack->failed ? json_true() : NULL);
        report_json_set(entry, "waiting", stack->waiting ? json_true() : NULL);
        add_entry(document, key, entry, job);
        if (stack->failed)
            add_to_crash(document, stack, job);
    }
    free(stacks);
}

void stacks_json(const void *memory, json_t *document, size_t job)
{
    const stacks_state_t *state = memory;
    if (state->hidden)
        return;
    add_view(document, &state->space, "stacks", "threads", job);
    add_view(document, &state->time, "stacks_over_time", "samples", job);
    const rank_class_t **classes = stacks_classes(state);
    for (size_t i = 0; i < state->classes.count; i++)
        add_entry(document, "stack_classes",
                  json_pack("{s:o, s:o}", "ranks", report_json_ranks(&classes[i]->ranks),
                            "representative", report_json_number(ranks_first(&classes[i]->ranks))),
                  job);
    free(classes);
}
