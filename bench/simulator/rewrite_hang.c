/* Gives a rank's picture its own peers, groups and threads. docs/hang.md has the layout. */
#include "bench/simulator/rewrite.h"

#include "record/waits.h"

#include <string.h>

enum {
    PICTURE_CAPACITY = 1 << 14
};

static const double idle_spread = 0.1;

static void copy_peer(copier_t *copier, uint64_t bias)
{
    uint64_t peer = cursor_number(&copier->from);
    if (peer >= bias)
        peer = player_peer(copier->player, (uint32_t)(peer - bias)) + bias;
    strata_record_number(copier->to, peer);
}

static void copy_group(copier_t *copier)
{
    while (cursor_number(&copier->from) != 0) {
        strata_record_number(copier->to, copier->player->layout->size);
        copy_numbers(copier, 2);
    }
    strata_record_number(copier->to, 0);
}

/* No rank hangs in a column's call, so its members are never listed. */
static void copy_context(copier_t *copier)
{
    const player_t *player = copier->player;
    uint64_t identity = cursor_number(&copier->from);
    cursor_t ahead = copier->from;
    cursor_number(&ahead);
    cursor_number(&ahead);
    cursor_t name = cursor_bytes(&ahead);
    if (name.left == strlen(COLUMN_NAME) && memcmp(name.at, COLUMN_NAME, name.left) == 0)
        identity =
            layout_random(player->layout, player->rank % player->layout->strides[2], identity);
    strata_record_number(copier->to, identity);
    copy_numbers(copier, 2);
    copy_call(copier);
    copy_group(copier);
    copy_group(copier);
    for (uint64_t count = copy_numbers(copier, 2); count > 0 && !copier->from.failed; count--) {
        copy_call(copier);
        copy_numbers(copier, 1);
    }
}

static void copy_row(copier_t *copier)
{
    switch (copy_numbers(copier, 1)) {
    case WAITS_ROW_THREAD:
        copy_thread(copier);
        copy_numbers(copier, 1);
        copy_call(copier);
        break;
    case WAITS_ROW_NEED:
        copy_numbers(copier, 1);
        copy_call(copier);
        copy_numbers(copier, 1);
        copy_peer(copier, WAITS_BIAS);
        copy_numbers(copier, 3);
        break;
    case WAITS_ROW_CONTEXT:
        copy_context(copier);
        break;
    case WAITS_ROW_CHANNEL:
        copy_numbers(copier, 1);
        copy_peer(copier, 0);
        copy_numbers(copier, 5);
        copy_call(copier);
        break;
    default:
        copier->from.failed |= copier->from.left > 0;
        copy_rest(copier);
    }
}

void rewrite_hang(copier_t *copier)
{
    copy_numbers(copier, 2);
    copy_time(copier, TOPIC_IDLE, idle_spread);
    for (uint64_t kept = copy_numbers(copier, 3); kept > 0 && !copier->from.failed; kept--) {
        copy_numbers(copier, 1);
        copy_time(copier, TOPIC_IDLE, idle_spread);
    }
    for (uint64_t silent = copy_numbers(copier, 1); silent > 0 && !copier->from.failed; silent--)
        copy_peer(copier, 0);

    unsigned char bytes[PICTURE_CAPACITY];
    strata_record_t picture = record_begin(bytes, sizeof(bytes));
    copier_t rows = *copier;
    rows.from = cursor_bytes(&copier->from);
    rows.to = &picture;
    while (rows.from.left > 0)
        copy_row(&rows);
    copier->from.failed |= rows.from.failed || picture.overflow;
    record_bytes(copier->to, bytes, picture.used);
}
