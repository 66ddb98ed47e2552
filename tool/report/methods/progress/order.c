/* Joins parties that are level, finds the least progressed, and relates the largest. */
#include "tool/report/methods/progress/order.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    RIVAL_LIMIT = 64, /* that one party is compared with, so that the work stays linear */
    JOIN_LIMIT = 8,
};

static bool is_behind(const order_t *order, const party_t *first, const party_t *second)
{
    return pair_compare(&order->chart, first, second).standing == STANDING_BEHIND;
}

/* Of those that are level, the chart has first the one that has been to the most states. */
static void join_level(chart_t *chart)
{
    size_t kept = 0;
    for (size_t i = 0; i < chart->party_count; i++) {
        party_t *party = &chart->parties[i], *level = NULL;
        for (size_t k = kept; level == NULL && k > 0 && kept - k < JOIN_LIMIT; k--) {
            party_t *earlier = &chart->parties[k - 1];
            if (earlier->at.node == party->at.node &&
                pair_compare(chart, earlier, party).standing == STANDING_LEVEL)
                level = earlier;
        }
        if (level == NULL) {
            chart->parties[kept++] = *party;
            continue;
        }
        ranks_merge(&level->ranks, &party->ranks);
        if (level->at.count != party->at.count)
            level->at.count = 0;
        party_free(party);
    }
    chart->party_count = kept;
}

/* Adds the party to the least so far, unless one of them is behind it. Returns their number. */
static size_t challenge(const order_t *order, const party_t **least, size_t count,
                        const party_t *party)
{
    size_t rivals = MIN(count, RIVAL_LIMIT);
    standing_t standings[RIVAL_LIMIT];
    for (size_t i = 0; i < rivals; i++) {
        standings[i] = pair_compare(&order->chart, party, least[i]).standing;
        if (standings[i] == STANDING_AHEAD)
            return count;
    }
    for (size_t i = rivals; i-- > 0;)
        if (standings[i] == STANDING_BEHIND)
            least[i] = least[--count];
    /* In front, where those that follow will meet it. */
    least[count] = count > 0 ? least[0] : party;
    least[0] = party;
    return count + 1;
}

size_t order_least(const order_t *order, const party_t **parties, size_t count)
{
    const party_t **least = heap_zeroed(count * sizeof(party_t *));
    size_t found = 0, kept = 0;
    for (size_t i = 0; i < count; i++)
        found = challenge(order, least, found, parties[i]);

    /* Ranks that share few states may be related only through one that has dropped out. */
    for (size_t i = 0; i < found; i++) {
        const party_t *const *rivals = found <= RIVAL_LIMIT ? parties : least;
        size_t rival_count = found <= RIVAL_LIMIT ? count : RIVAL_LIMIT, k = 0;
        while (k < rival_count && !is_behind(order, rivals[k], least[i]))
            k++;
        if (k == rival_count) {
            const party_t *other = least[kept];
            least[kept++] = least[i];
            least[i] = other;
        }
    }
    kept = kept > 0 ? kept : found; /* each may be behind another, in a circle */
    for (size_t i = 0; i < kept; i++)
        parties[i] = least[i];
    free((void *)least);
    return kept;
}

static int by_interest(const void *a, const void *b)
{
    const rung_t *first = a, *second = b;
    const ranks_t *these = &first->party->ranks, *those = &second->party->ranks;
    int order = ORDER(second->least, first->least);
    order = order != 0 ? order : ORDER(ranks_size(those), ranks_size(these));
    return order != 0 ? order : ORDER(ranks_first(these), ranks_first(those));
}

/* Of the rungs that are left, the first with the fewest of them behind it. */
static size_t lowest(const uint64_t *behind, uint64_t left, size_t count)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if ((left >> i & 1) && (best == count || __builtin_popcountll(behind[i] & left) <
                                                     __builtin_popcountll(behind[best] & left)))
            best = i;
    return best;
}

/* Sorts the first rungs from the least progressed on, and keeps only the direct relations. */
static void relate(order_t *order, size_t count)
{
    rung_t given[ORDER_DRAWN];
    uint64_t behind[ORDER_DRAWN] = {0}, beneath[ORDER_DRAWN] = {0}, left = UINT64_MAX;
    size_t sources[ORDER_DRAWN];
    memcpy(given, order->rungs, count * sizeof(*given));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < count && !given[i].least; k++)
            behind[i] |= (uint64_t)is_behind(order, given[k].party, given[i].party) << k;

    for (size_t i = 0; i < count; i++) {
        sources[i] = lowest(behind, left, count);
        left &= ~(UINT64_C(1) << sources[i]);
        order->rungs[i] = given[sources[i]];
        for (size_t k = i; k-- > 0;)
            if ((behind[sources[i]] >> sources[k] & 1) && !(beneath[i] >> k & 1)) {
                order->rungs[i].below |= UINT64_C(1) << k;
                beneath[i] |= beneath[k];
            }
        beneath[i] |= order->rungs[i].below;
    }
}

order_t order_make(const courses_t *courses)
{
    order_t order = {.chart = chart_make(courses)};
    join_level(&order.chart);
    size_t count = order.chart.party_count;
    order.rungs = heap_zeroed(count * sizeof(rung_t));
    const party_t **parties = heap_zeroed(count * sizeof(party_t *));
    for (size_t i = 0; i < count; i++)
        parties[i] = order.rungs[i].party = &order.chart.parties[i];
    for (size_t i = order_least(&order, parties, count); i-- > 0;)
        order.rungs[parties[i] - order.chart.parties].least = true;
    free((void *)parties);
    heap_sort(order.rungs, count, sizeof(rung_t), by_interest);
    relate(&order, MIN(count, ORDER_DRAWN));
    return order;
}

void order_free(order_t *order)
{
    chart_free(&order->chart);
    free(order->rungs);
    *order = (order_t){0};
}
