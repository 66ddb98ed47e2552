/* Compares the wait-for graph's solver with the definitions, on seeded random graphs. */
#include "tool/report/methods/hang/gates.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MOST = 12,
    ROUNDS = 3000,
    CHAIN = 1000000,
};

static bool would_open(const gates_t *gates, const bool *open, uint32_t gate)
{
    bool all = true, any = false;
    for (size_t i = 0; i < gates->edge_count; i++) {
        if (gates->edges[i].from == gate && !gates->edges[i].weak) {
            all &= open[gates->edges[i].to];
            any |= open[gates->edges[i].to];
        }
    }
    return gates->items[gate].all ? all : any;
}

static void find_reach(const gates_t *gates, const bool *open, bool reach[MOST][MOST])
{
    for (size_t i = 0; i < gates->count; i++)
        reach[i][i] = true;
    for (size_t round = 0; round < gates->count; round++)
        for (size_t i = 0; i < gates->edge_count; i++) {
            gate_edge_t edge = gates->edges[i];
            for (size_t to = 0; to < gates->count && !edge.weak && !open[edge.to]; to++)
                reach[edge.from][to] |= !open[edge.from] && reach[edge.to][to];
        }
}

static void knots_are_the_closed_sets_that_reach_nothing_else(void **state)
{
    (void)state;
    unsigned seed = 5, knots = 0;
    for (int round = 0; round < ROUNDS; round++) {
        gates_t gates = {0};
        bool open[MOST], reach[MOST][MOST] = {0};
        uint32_t count = 1 + (uint32_t)rand_r(&seed) % MOST;
        for (uint32_t i = 0; i < count; i++) {
            open[i] = rand_r(&seed) % 9 == 0;
            gates_add(&gates, rand_r(&seed) % 2, open[i]);
        }
        for (uint32_t i = 0; i < 2 * count; i++) {
            uint32_t from = (uint32_t)rand_r(&seed) % count, to = (uint32_t)rand_r(&seed) % count;
            gates_link(&gates, from, to, rand_r(&seed) % 6 == 0);
        }
        for (uint32_t i = 0; i < count * count; i++)
            open[i % count] |= would_open(&gates, open, i % count);
        find_reach(&gates, open, reach);

        gates_solve(&gates);
        for (uint32_t a = 0; a < count; a++) {
            bool in_knot = !open[a];
            for (uint32_t b = 0; b < count; b++)
                in_knot &= !reach[a][b] || reach[b][a];
            assert_int_equal(gates.items[a].open, open[a]);
            assert_int_equal(gates.items[a].knot != GATE_NONE, in_knot);
            for (uint32_t b = 0; in_knot && b < count; b++)
                assert_int_equal(gates.items[a].knot == gates.items[b].knot, reach[a][b]);
            knots += in_knot;
        }
        gates_free(&gates);
    }
    assert_true(knots > ROUNDS / 2);
}

static void a_long_chain_leads_to_the_cycle_at_its_end(void **state)
{
    (void)state;
    gates_t gates = {0};
    for (uint32_t i = 0; i < CHAIN; i++)
        gates_add(&gates, true, false);
    for (uint32_t i = 0; i < CHAIN; i++)
        gates_link(&gates, i, i + 1 < CHAIN ? i + 1 : i - 1, false);
    gates_solve(&gates);
    assert_int_equal(gates.items[CHAIN - 3].knot, GATE_NONE);
    assert_int_not_equal(gates.items[CHAIN - 2].knot, GATE_NONE);
    assert_int_equal(gates.items[CHAIN - 2].knot, gates.items[CHAIN - 1].knot);
    gates_free(&gates);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knots_are_the_closed_sets_that_reach_nothing_else),
        cmocka_unit_test(a_long_chain_leads_to_the_cycle_at_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
