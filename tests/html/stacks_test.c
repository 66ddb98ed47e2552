/* What the page keeps of more stacks than it has room for. */
#include "tests/report/fixture.h"

#include "tool/report/methods/stacks/state.h"
#include "tool/report/writers/html/html.h"

extern const method_t method_stacks;

enum {
    STACKS = 200,
    SUSPECT = 100,
    DEPTH = 100,
};

static place_t outer = {.function = "main", .file = "a.c", .line = 1, .application = 1};
static place_t lines[STACKS];

/* Stack N is at line N on N + 1 ranks, so the suspect's is neither rare nor common. It recurses. */
static void add_stack(stacks_state_t *state, uint32_t number)
{
    call_stack_t *stack = map_get(&state->space, &number, sizeof(number), sizeof(*stack), NULL);
    lines[number] = (place_t){.function = "f", .file = "a.c", .line = number, .application = 1};
    stack->count = 1 + (number == SUSPECT ? DEPTH : 1);
    stack->frames = calloc(stack->count, sizeof(const place_t *));
    for (size_t i = 0; i < stack->count; i++)
        stack->frames[i] = i == 0 ? &outer : &lines[number];
    for (; stack->threads <= number; stack->threads++)
        ranks_add(&stack->ranks, number * 1000 + (uint32_t)stack->threads);
}

static void the_suspect_the_rarest_and_the_commonest_are_kept(void **unused)
{
    (void)unused;
    pool_t pool = {0};
    summary_t summary = {0};
    for (uint32_t i = 0; i < STACKS; i++)
        add_stack(summary_state(&summary, &method_stacks), i);
    rank_range_t suspect = {SUSPECT * 1000, SUSPECT * 1000};
    fixture.json = html_stacks(
        &(sheet_t){.page = {.pool = &pool}, .summary = &summary, .suspects = {&suspect, 1}});

    assert_at("latest.blocks.#", "62");
    assert_at("latest.blocks.0.size", "20100");
    assert_at("latest.blocks.0.omitted", "139");
    assert_at("latest.blocks.1.ranks", "rank 0");
    assert_at("latest.blocks.31.toSuspect", "true");
    assert_at("latest.blocks.31.frames.#", "61");
    assert_at("latest.blocks.31.frames.30.skipped", "40");
    assert_at("latest.blocks.31.frames.60.where", "a.c:100");
    assert_at("latest.blocks.32.toSuspect", "false");
    assert_at("latest.blocks.61.size", "200");
    json_decref(fixture.json);
    summary_free(&summary);
    pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_suspect_the_rarest_and_the_commonest_are_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
