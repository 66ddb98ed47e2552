/* The table of rewriters, and those for the sections `process`, `profile` and `stacks`. */
#include "bench/simulator/rewrite.h"

#include "record/waits.h"
#include "tool/report/reader/profile_head.h"

#include <stdio.h>
#include <strata/stack_samples.h>
#include <string.h>

enum {
    SECOND_NS = 1000 * 1000 * 1000,
    START_JITTER_NS = 50 * 1000 * 1000,
};

static const double elapsed_spread = 0.02, mpi_spread = 0.15, row_spread = 0.3;

uint64_t copy_numbers(copier_t *copier, size_t count)
{
    uint64_t number = 0;
    for (; count > 0 && !copier->from.failed; count--)
        strata_record_number(copier->to, number = cursor_number(&copier->from));
    return number;
}

cursor_t copy_string(copier_t *copier)
{
    cursor_t bytes = cursor_bytes(&copier->from);
    record_bytes(copier->to, bytes.at, bytes.left);
    return bytes;
}

void copy_call(copier_t *copier)
{
    copy_string(copier);
    copy_numbers(copier, 2);
}

void copy_time(copier_t *copier, uint64_t topic, double spread)
{
    uint64_t time = cursor_number(&copier->from);
    strata_record_number(copier->to, player_noisy(copier->player, topic, time, spread));
}

void copy_thread(copier_t *copier)
{
    uint64_t id = cursor_number(&copier->from), recorded = copier->frame->process.pid;
    uint64_t distance = id >= recorded ? id - recorded : recorded - id;
    strata_record_number(copier->to, id != 0 ? copier->player->pid + distance : 0);
}

static void put_raw(strata_record_t *to, cursor_t bytes)
{
    if (bytes.left > to->capacity - to->used) {
        to->overflow = true;
    } else if (bytes.left > 0) {
        memcpy(to->bytes + to->used, bytes.at, bytes.left);
        to->used += bytes.left;
    }
}

void copy_rest(copier_t *copier)
{
    put_raw(copier->to, copier->from);
    copier->from.left = 0;
}

uint64_t rewrite_node(const layout_t *layout, uint32_t node, char host[HOST_SIZE])
{
    snprintf(host, HOST_SIZE, "n%u", node);
    return layout_random(layout, node, TOPIC_NODE);
}

static void write_process(const player_t *player, record_process_t process, strata_record_t *to)
{
    const layout_t *layout = player->layout;
    char host[HOST_SIZE];
    process.rank = player->rank + 1;
    process.size = process.size != 0 ? layout->size : 0;
    process.started_ns +=
        player->lead_ns - layout_random(layout, player->rank, TOPIC_START) % START_JITTER_NS;
    process.clock_lead += player->lead_ns / SECOND_NS;
    process.saved_ns += player->lead_ns;
    process.elapsed_ns = player_noisy(player, TOPIC_ELAPSED, process.elapsed_ns, elapsed_spread);
    process.node = rewrite_node(layout, player->node, host);
    process.launcher ^= process.node;
    process.pid = player->pid;
    process.host = host;
    record_process_write(to, &process);
}

static void copy_peer(copier_t *copier, uint64_t code)
{
    const player_t *player = copier->player;
    uint64_t recorded = code % 2 != 0 ? player->part + code / 2 : player->part - code / 2;
    uint64_t peer = player_peer(player, (uint32_t)recorded);
    strata_record_number(copier->to, peer >= player->rank ? 2 * (peer - player->rank) + 1
                                                          : 2 * (player->rank - peer));
    copy_numbers(copier, 2);
}

static void rewrite_profile(copier_t *copier)
{
    copy_numbers(copier, 2);
    copy_time(copier, TOPIC_IN_MPI, mpi_spread);
    for (uint64_t ended = copy_numbers(copier, 1); ended > 0 && !copier->from.failed; ended--) {
        copy_time(copier, TOPIC_ELAPSED, elapsed_spread);
        copy_time(copier, TOPIC_ROWS + ended, mpi_spread);
    }
    for (uint64_t code; (code = cursor_number(&copier->from)) != 0;)
        copy_peer(copier, code);
    strata_record_number(copier->to, 0);
    for (uint64_t row = 0; copier->from.left > 0; row++) {
        copy_call(copier);
        copy_numbers(copier, 3);
        copy_time(copier, TOPIC_ROWS + row, row_spread);
    }
}

/* One with no sample is too short to have a common start. */
static void rewrite_stacks(copier_t *copier)
{
    while (copier->section->common.left > 0 && copier->from.left > 0) {
        for (uint64_t count = copy_numbers(copier, 1); count > 0 && !copier->from.failed; count--)
            copy_thread(copier);
        copy_numbers(copier, 1);
    }
}

static const struct {
    const char *name;
    uint64_t version;
    void (*rewrite)(copier_t *copier);
} rewriters[] = {
    {"hang", WAITS_VERSION, rewrite_hang},
    {"model", 1, rewrite_model},
    {"profile", PROFILE_VERSION, rewrite_profile},
    {"stacks", STRATA_SAMPLES_VERSION, rewrite_stacks},
};

static bool write_section(copier_t *copier)
{
    const recorded_section_t *section = copier->section;
    record_section_begin(copier->to, section->name, section->version, section->layer);
    put_raw(copier->to, section->common);
    strata_record_common(copier->to);
    for (size_t i = 0; i < sizeof(rewriters) / sizeof(*rewriters); i++) {
        if (strcmp(rewriters[i].name, section->name) != 0)
            continue;
        if (rewriters[i].version != section->version)
            return false;
        rewriters[i].rewrite(copier);
    }
    copy_rest(copier);
    record_section_end(copier->to);
    return !copier->from.failed;
}

bool rewrite_frame(const player_t *player, const recorded_frame_t *frame, strata_record_t *to)
{
    for (size_t i = 0; i < frame->section_count; i++) {
        const recorded_section_t *section = &frame->sections[i];
        if (strcmp(section->name, RECORD_SECTION_PROCESS) == 0)
            write_process(player, frame->process, to);
        else if (!write_section(&(copier_t){player, frame, section, section->own, to}))
            return false;
    }
    return !to->truncated;
}
