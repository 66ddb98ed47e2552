/* Rewrites the section `model`. The simulated machine has a core for each rank, and the habits of a
 * healthy job: ranks of unequal speeds, more work at the grid's faces, a master on each node that
 * writes now and then, and rare hiccups. Only the lengths of visits change, not when they began. */
#include "bench/simulator/rewrite.h"

#include <math.h>

enum {
    WORK_NS = 1000 * 1000, /* code that takes this long is the program's work */
    CHECKPOINT_PHASES = 7,
    CHECKPOINT_NS = 200 * 1000 * 1000,
    HICCUP_ODDS = 1000,
    HICCUP_NS = 20 * 1000 * 1000, /* the mean of an exponential distribution */
    TOPIC_PACE = TOPIC_ROWS,
    TOPIC_CELLS,
};

static const double pace_spread = 0.15, visit_spread = 0.3, boundary_work = 1.25;

static bool is_at_boundary(const player_t *player)
{
    const uint32_t *strides = player->layout->strides, side = strides[1];
    bool outer = player->rank < strides[2] || player->rank + strides[2] >= player->layout->size;
    for (size_t i = 0; i + 1 < DIMENSIONS; i++)
        outer |= (player->rank / strides[i] + 1) % side < 2;
    return outer;
}

/* Drawn for the phase, as the order of the cells differs from one recording to the next. */
static uint64_t more_work(const player_t *player, uint64_t phase)
{
    const layout_t *layout = player->layout;
    uint64_t bits = layout_random(layout, player->rank, ~(TOPIC_CELLS + phase)), more = 0;
    if (bits % HICCUP_ODDS == 0)
        more += (uint64_t)(-HICCUP_NS * log((double)((bits >> 32) + 1) / 0x1p32));
    if (player->rank % layout->per_node == 0 && phase % CHECKPOINT_PHASES == 0)
        more += CHECKPOINT_NS;
    return more;
}

static void put_scaled(copier_t *copier, double factor, uint64_t more)
{
    strata_record_number(copier->to,
                         (uint64_t)((double)cursor_number(&copier->from) * factor) + more);
}

static void copy_timing(copier_t *copier, uint64_t topic, double factor, bool is_code)
{
    const uint64_t unit = UINT64_C(1) << 32;
    uint64_t count = copy_numbers(copier, 1), more = 0;
    if (count == 0)
        return;
    cursor_t ahead = copier->from;
    uint64_t sum = cursor_number(&ahead);
    cursor_number(&ahead);
    if (is_code && count == 1 && sum > WORK_NS)
        more = more_work(copier->player, cursor_number(&ahead));
    factor *= (double)player_noisy(copier->player, topic, unit, visit_spread) / (double)unit;
    put_scaled(copier, factor, more);
    copy_numbers(copier, 3);
    if (count == 1)
        return;
    for (int i = 0; i < 3; i++)
        put_scaled(copier, factor, 0);
    copy_numbers(copier, copy_numbers(copier, 2));
}

static void copy_track(copier_t *copier, double pace)
{
    copy_numbers(copier, 9);
    copy_numbers(copier, 8 * copy_numbers(copier, 1));
    for (uint64_t topic = TOPIC_CELLS; copy_numbers(copier, 1) != 0; topic += 2) {
        copy_numbers(copier, 2);
        put_scaled(copier, 0, 0);
        copy_numbers(copier, 2);
        put_scaled(copier, 0, 0);
        copy_numbers(copier, 1);
        copy_timing(copier, topic, pace, true);
        copy_timing(copier, topic + 1, 1, false);
    }
    copy_numbers(copier, 5 * (copy_numbers(copier, 1) / 2));
}

void rewrite_model(copier_t *copier)
{
    const player_t *player = copier->player;
    double pace = (is_at_boundary(player) ? boundary_work : 1) *
                  (double)player_noisy(player, TOPIC_PACE, WORK_NS, pace_spread) / WORK_NS;
    copy_numbers(copier, 3);
    strata_record_number(copier->to, cursor_number(&copier->from) + player->lead_ns);
    copy_numbers(copier, 1);
    while (copier->from.left > 0)
        copy_track(copier, pace);
}
