/* The method `progress` on made-up programs, whose ranks stop at known times. */
#include "tests/report/fixture.h"

#include "tool/report/methods/progress/order.h"
#include "tool/report/methods/progress/progress.h"

#include <strata/hash.h>

enum {
    STATES = 48,
    RANKS = 12,
    COLLECTIVE = 40, /* states from this one on are */
    POLL = 36,       /* and those from here to there poll */
    WILDCARD = 35,
    TRIALS = 2000,
};

/* One rank's run. Time is the same for all: a rank stops before the first call after `end`. */
typedef struct runner {
    unsigned rank;
    uint64_t now, end, calls;
    unsigned state;
    graph_stance_t stance;
    uint64_t counts[STATES + 1][STATES + 1], latest[STATES + 1][STATES + 1];
} runner_t;

typedef void script_t(runner_t *runner);

static uint64_t shape; /* seeds the program */

static unsigned pick(uint64_t a, uint64_t b, unsigned limit)
{
    return (unsigned)(strata_mix(strata_mix(shape, a), b) % limit);
}

static void call(runner_t *runner, unsigned state)
{
    if (runner->now > runner->end)
        return;
    runner->counts[runner->state][state]++;
    runner->latest[runner->state][state] = runner->calls += state < POLL || state >= COLLECTIVE;
    runner->state = state;
}

/* A call that takes one unit of time, and that all ranks make. */
static void step(runner_t *runner, unsigned state)
{
    runner->now++;
    call(runner, state);
}

static runner_t *run(script_t *program, unsigned rank, uint64_t end, graph_stance_t stance)
{
    static runner_t runner;
    runner = (runner_t){.rank = rank, .end = end, .stance = stance};
    call(&runner, STATES);
    program(&runner);
    return &runner;
}

static void add_runner(courses_t *courses, const runner_t *runner)
{
    static graph_state_t states[STATES];
    static graph_edge_t edges[STATES * (STATES + 1)];
    static graph_pass_t passes[STATES * (STATES + 1)];
    uint32_t count = 0;
    for (unsigned to = 1; to <= STATES; to++) {
        states[to - 1] = (graph_state_t){.identity = strata_mix(shape, to),
                                         .call = "MPI_X",
                                         .polls = to >= POLL && to < COLLECTIVE,
                                         .collective = to >= COLLECTIVE,
                                         .wildcard = to == WILDCARD};
        for (unsigned from = 0; from <= STATES; from++)
            if (runner->counts[from][to] > 0) {
                edges[count] = (graph_edge_t){from, to, runner->counts[from][to]};
                passes[count] = (graph_pass_t){count + 1, runner->counts[from][to],
                                               runner->calls - runner->latest[from][to]};
                count++;
            }
    }
    graph_thread_t thread = {runner->state, runner->stance, passes, count};
    graph_t graph = {states, STATES, edges, count, .threads = &thread, .thread_count = 1};
    ranks_add(&courses_get(courses, &graph)->ranks, runner->rank);
}

/* The least-progressed ranks as bits. Each rank is merged in by itself, from a random one on. */
static unsigned least_of(script_t *program, const uint64_t *ends, unsigned size)
{
    courses_t courses = {0};
    for (unsigned i = 0, first = random_below(size); i < size; i++) {
        unsigned rank = (first + i) % size;
        courses_t own = {0};
        add_runner(&own, run(program, rank, ends[rank], GRAPH_INSIDE));
        courses_merge(&courses, &own);
        courses_free(&own);
    }
    order_t order = order_make(&courses);
    unsigned least = 0;
    for (size_t i = 0; i < order.chart.party_count; i++) {
        assert_true(order.rungs[i].below < UINT64_C(1) << i);
        assert_int_equal(order.rungs[i].least && order.rungs[i].below != 0, false);
        for (unsigned rank = 0; rank < size; rank++)
            if (order.rungs[i].least && ranks_contain(&order.rungs[i].party->ranks, rank))
                least |= 1U << rank;
    }
    order_free(&order);
    courses_free(&courses);
    return least;
}

/* Counts the trials in which the rank that stopped first is the only least one, and those in which
 * it is not among them. The others stop up to `lead` later. */
static void campaign(script_t *program, unsigned earliest, unsigned lead, unsigned *alone,
                     unsigned *missed)
{
    *alone = *missed = 0;
    for (shape = 0; shape < TRIALS; shape++) {
        unsigned size = 4 + random_below(RANKS - 3), culprit = random_below(size);
        uint64_t ends[RANKS], end = earliest + random_below(150);
        for (unsigned rank = 0; rank < size; rank++)
            ends[rank] = rank == culprit ? end : end + 1 + random_below(lead);
        unsigned least = least_of(program, ends, size);
        *alone += least == 1U << culprit;
        *missed += !(least >> culprit & 1);
    }
    if (getenv("PROGRESS_RATES") != NULL)
        print_message("alone in %u and missed in %u of %d\n", *alone, *missed, TRIALS);
}

/* Calls, branches and loops, nested at random, which all ranks follow alike. */
static void block(runner_t *runner, uint64_t name, int depth)
{
    for (unsigned i = 0, count = 2 + pick(name, 0, 3); i < count && runner->now <= runner->end;
         i++) {
        uint64_t part = strata_mix(name, i);
        unsigned kind = depth < 3 ? pick(part, 1, 4) : 0;
        if (kind < 2) /* states repeat, which makes loops with several entries */
            step(runner,
                 pick(part, 2, 6) == 0 ? COLLECTIVE + pick(part, 3, 7) : 1 + pick(part, 3, 34));
        for (unsigned trips = kind < 2 ? 0 : pick(part, runner->now, kind == 2 ? 2 : 5); trips > 0;
             trips--)
            block(runner, part, depth + 1);
    }
}

static void lockstep(runner_t *runner)
{
    while (runner->now <= runner->end) {
        step(runner, 1 + pick(0, 0, 34));
        block(runner, 1, 0);
    }
}

static void ranks_that_run_alike_are_ordered_by_any_loops_and_branches(void **state)
{
    (void)state;
    unsigned alone, missed;
    campaign(lockstep, 1, 40, &alone, &missed);
    assert_int_equal(missed, 0);
    assert_in_range(alone, TRIALS * 99 / 100, TRIALS);
}

static void one_rank_is_found_among_thousands(void **state)
{
    (void)state;
    for (shape = 0; shape < 4; shape++) {
        courses_t courses = {0};
        for (unsigned rank = 0; rank < 2000; rank++)
            add_runner(&courses, run(lockstep, rank, rank == 777 ? 90 : 91 + random_below(2000),
                                     GRAPH_INSIDE));
        order_t order = order_make(&courses);
        assert_int_equal(ranks_first(&order.rungs[0].party->ranks), 777);
        assert_int_equal(ranks_size(&order.rungs[0].party->ranks), 1);
        assert_false(order.rungs[1].least);
        order_free(&order);
        courses_free(&courses);
    }
}

/* Each rank has its own number of neighbours, and polls as often as chance has it. */
static void halo(runner_t *runner)
{
    bool reduces = pick(0, 0, 2);
    for (uint64_t round = 0; runner->now <= runner->end; round++) {
        step(runner, 1);
        for (unsigned i = 1 + pick(1, runner->rank, 6); i > 0; i--) {
            call(runner, 2);
            call(runner, 3);
        }
        step(runner, 4);
        for (unsigned i = 1 + pick(round, runner->rank, 50); i > 0; i--)
            call(runner, POLL);
        step(runner, 5);
        for (unsigned i = pick(round, runner->rank + 100, 4); i > 0; i--)
            call(runner, 6);
        step(runner, reduces ? COLLECTIVE : 7);
    }
}

static void neighbour_counts_and_polls_do_not_mislead(void **state)
{
    (void)state;
    unsigned alone, missed;
    campaign(halo, 1, 6, &alone, &missed);
    assert_in_range(missed, 0, TRIALS / 100);
    assert_in_range(alone, TRIALS * 99 / 100, TRIALS);
}

/* The ranks take turns to be the root of a broadcast made of messages. */
static void rotating(runner_t *runner)
{
    for (unsigned round = 0; runner->now <= runner->end; round++) {
        step(runner, 1);
        step(runner, round % 4 == runner->rank % 4 ? 2 : 3);
        step(runner, 4);
    }
}

static void roles_that_rotate_do_not_mislead(void **state)
{
    (void)state;
    unsigned alone, missed;
    campaign(rotating, 1, 5, &alone, &missed);
    assert_in_range(missed, 0, TRIALS / 100);
    assert_int_equal(alone, TRIALS);
}

/* The first rank never receives and the last never sends, so no state is common to all. */
static void pipeline(runner_t *runner)
{
    while (runner->now <= runner->end) {
        runner->now++;
        if (runner->rank > 0)
            call(runner, 1);
        runner->now++;
        if (runner->rank < 4)
            call(runner, 2);
    }
}

static void a_pipeline_is_ordered_through_its_neighbours(void **state)
{
    (void)state;
    assert_int_equal(least_of(pipeline, (uint64_t[]){10, 11, 11, 11, 11}, 5), 1 << 0);
    assert_int_equal(least_of(pipeline, (uint64_t[]){30, 28, 9, 11, 11}, 5), 1 << 2);
}

/* Rank 0 hands out tasks until time 100, and each worker does as many as it can. */
static void farm(runner_t *runner)
{
    for (unsigned i = 0; i < (runner->rank == 0 ? 50 : 3 * runner->rank); i++) {
        call(runner, runner->rank == 0 ? WILDCARD : 1);
        call(runner, runner->rank == 0 ? 3 : 2);
    }
    runner->now = 100;
    step(runner, COLLECTIVE);
}

static void workers_are_not_ordered_by_their_number_of_tasks(void **state)
{
    (void)state;
    assert_int_equal(least_of(farm, (uint64_t[]){1, 1, 1, 1}, 4), 0xf);
    assert_int_equal(least_of(farm, (uint64_t[]){1, 200, 200, 1}, 4), 1 << 0 | 1 << 3);
}

/* In the fifth round, rank 1 takes a way that nobody has taken yet, and stays there. */
static void detour(runner_t *runner)
{
    for (unsigned round = 0; round < 5; round++) {
        call(runner, 1);
        call(runner, round == 4 && runner->rank == 1 ? 2 : COLLECTIVE);
    }
}

static void branches(runner_t *runner)
{
    call(runner, 1);
    call(runner, 2 + runner->rank % 2);
    if (runner->rank == 2)
        call(runner, 4);
}

static void branches_are_unrelated_and_a_detour_is_behind(void **state)
{
    (void)state;
    const uint64_t ends[] = {9, 9, 9, 9};
    assert_int_equal(least_of(branches, ends, 4), 0xf & ~(1U << 2));
    assert_int_equal(least_of(detour, ends, 4), 1 << 1);
}

static const unsigned char *section_bytes;
static size_t section_size;

static void write_section(strata_record_t *record)
{
    record_section_begin(record, "paths", 1, 1);
    for (size_t i = 0; i < section_size; i++)
        strata_record_number(record, section_bytes[i]);
    record_section_end(record);
}

/* A loop of "A" and "B" in which the thread is at a given visit of "B". */
#define SECTION(full, visits)                                                                      \
    {                                                                                              \
        full, /* frames */ 2, 1, APPLICATION, 16, 2, APPLICATION, 32, /* states */ 2, 0, 1, 'A',   \
            0, 1, 0, 1, 'B', 2, 2, /* edges */ 3, 0, 1, 1, 2, 2, 1, /* thread */ 2, GRAPH_INSIDE,  \
            1, 1, 99, 2, visits, 0, 3, (visits)-1, 1, 0                                            \
    }

static void save_rank(unsigned rank, const unsigned char *bytes, size_t size)
{
    actor_t who = actor_in(RECORD_SIGNALLED, 15, rank, 3);
    section_bytes = bytes;
    section_size = size;
    who.more_sections = write_section;
    save(who);
}

static json_t *report_json(void)
{
    json_decref(fixture.json);
    fixture.json = json_loads(report_with("--json"), 0, NULL);
    assert_non_null(fixture.json);
    return fixture.json;
}

static void the_report_shows_the_order_and_a_full_graph(void **state)
{
    (void)state;
    const unsigned char behind[] = SECTION(1, 6), ahead[] = SECTION(0, 7);
    save_rank(0, ahead, sizeof(ahead));
    save_rank(1, behind, sizeof(behind));
    save_rank(2, ahead, sizeof(ahead));
    report_json();
    assert_at("progress.#", "2");
    assert_at("progress.0.ranks", "1");
    assert_at("progress.0.least", "true");
    assert_at("progress.0.visits", "6");
    assert_at("progress.1.call", "B");
    assert_at("progress.1.ahead_of", "1");
    assert_has(fixture.out, "the records of rank 1 lack some call paths");
    assert_has(report_with("--all"), "in B at app+0x20");
    assert_lacks(report_with(NULL), "Progress");
}

static void any_bytes_give_a_report(void **state)
{
    (void)state;
    unsigned refused = 0;
    for (int trial = 0; trial < 400; trial++) {
        empty_directory();
        for (unsigned rank = 0; rank < 3; rank++) {
            unsigned char bytes[] = SECTION(0, 7);
            bytes[random_below(sizeof(bytes))] = (unsigned char)random_below(trial % 2 ? 4 : 256);
            save_rank(rank, bytes, sizeof(bytes) - (trial % 8 == 0 ? random_below(20) : 0));
        }
        report_json();
        refused += strstr(fixture.out, "makes no sense") != NULL;
    }
    assert_in_range(refused, 100, 399);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(ranks_that_run_alike_are_ordered_by_any_loops_and_branches),
        TEST(one_rank_is_found_among_thousands),
        TEST(neighbour_counts_and_polls_do_not_mislead),
        TEST(roles_that_rotate_do_not_mislead),
        TEST(a_pipeline_is_ordered_through_its_neighbours),
        TEST(workers_are_not_ordered_by_their_number_of_tasks),
        TEST(branches_are_unrelated_and_a_detour_is_behind),
        TEST(the_report_shows_the_order_and_a_full_graph),
        TEST(any_bytes_give_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
