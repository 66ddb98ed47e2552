/* Reads the section `hang` into a scene. */
#include "tool/report/methods/hang/scene.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
    SMALL_BYTES = 1 << 20,
    RECENT_CALLS = 4,
};

/* A picture repeats a few calls many times. */
typedef struct recent_call {
    const unsigned char *at; /* its bytes, which say where they end */
    size_t size;
    call_site_t site;
} recent_call_t;

typedef struct reader {
    scene_t *scene;
    const process_t *process;
    pool_t *pool;
    cursor_t rows;
    uint32_t rank;
    pose_t pose;
    stand_t *stands;  /* the pose's */
    uint64_t context; /* of the latest such row */
    recent_call_t recent[RECENT_CALLS];
    size_t calls_decoded;
} reader_t;

static const char *const cut_short = "hold a state of `hang` that is cut short";

bool scene_open(opening_t *opening, const process_t *process, gaps_t *gaps, pool_t *pool)
{
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    do {
        if (process->rank >= SCENE_MOST_RANKS || !cursor_section(&sections, "hang", &section) ||
            !gaps_check_version(gaps, process->rank, &section, WAITS_VERSION, pool))
            return false;
    } while (section.body.left == 0); /* of a second instance */

    cursor_t *body = &section.body;
    *opening = (opening_t){.actor = {.rank = process->rank,
                                     .pid = (uint32_t)process->record.pid,
                                     .host = process->record.host,
                                     .exited = process->record.state == RECORD_EXITED,
                                     .elapsed_ms = process->record.elapsed_ns / 1000000}};
    opening->actor.flags = (uint32_t)cursor_number(body);
    opening->pose.after_ms = cursor_number(body);
    opening->actor.idle_ms = cursor_number(body);
    opening->pose.episode = cursor_number(body);
    opening->past.count = cursor_number(body);
    uint64_t kept = cursor_number(body);
    body->failed |= kept > WAITS_EPISODES;
    for (; opening->past.kept < kept && !body->failed; opening->past.kept++) {
        opening->past.episodes[opening->past.kept].number = cursor_number(body);
        opening->past.episodes[opening->past.kept].ms = cursor_number(body);
    }
    opening->rest = *body;
    if (body->failed)
        gaps_add(gaps, process->rank, cut_short);
    return !body->failed;
}

static uint64_t number_below(reader_t *reader, uint64_t limit)
{
    uint64_t number = cursor_number(&reader->rows);
    reader->rows.failed |= number >= limit;
    return reader->rows.failed ? 0 : number;
}

static int32_t read_biased(reader_t *reader, uint64_t limit)
{
    return (int32_t)((int64_t)number_below(reader, limit + WAITS_BIAS) - WAITS_BIAS);
}

static call_site_t read_call(reader_t *reader)
{
    cursor_t *rows = &reader->rows;
    for (size_t i = 0; i < MIN(reader->calls_decoded, RECENT_CALLS); i++) {
        const recent_call_t *recent = &reader->recent[i];
        if (recent->size <= rows->left && memcmp(recent->at, rows->at, recent->size) == 0) {
            rows->at += recent->size;
            rows->left -= recent->size;
            return recent->site;
        }
    }
    const unsigned char *start = rows->at;
    const char *call = cursor_text(rows, reader->pool);
    strata_location_t location = cursor_location(rows);
    call_site_t site = {call[0] != '\0' ? call : NULL,
                        payload_place(&reader->process->payload, location, call)};
    if (!rows->failed)
        reader->recent[reader->calls_decoded++ % RECENT_CALLS] =
            (recent_call_t){start, (size_t)(rows->at - start), site};
    return site;
}

static void read_thread(reader_t *reader)
{
    uint64_t id = cursor_number(&reader->rows);
    stand_t stand = {.stance = (waits_stance_t)number_below(reader, WAITS_STANCES),
                     .first_need = reader->pose.need_count};
    stand.site = read_call(reader);
    spot_t spot;
    if (stand.stance != WAITS_PENDING && stand.stance != WAITS_OUTSIDE &&
        reader->pose.spot != NULL && stacks_spot(reader->process, id, &spot)) {
        /* The call may have been left by an exception. A Fortran binding has another name. */
        bool in_other = spot.callee != NULL && stand.site.call != NULL &&
                        strncmp(spot.callee, "MPI_", 4) == 0 &&
                        strncasecmp(spot.callee, stand.site.call, strlen(stand.site.call)) != 0;
        stand.in_mpi = spot.in_mpi && !in_other;
        stand.is_chief = spot.where == reader->pose.spot->where;
    }
    HEAP_PUSH(reader->stands, reader->pose.stand_count) = stand;
}

static void read_need(reader_t *reader)
{
    want_t want = {.kind = (waits_need_t)number_below(reader, WAITS_NEEDS)};
    want.site = read_call(reader);
    want.context = cursor_number(&reader->rows);
    need_t need = {.peer = read_biased(reader, SCENE_MOST_RANKS)};
    need.tag = read_biased(reader, (uint64_t)INT32_MAX + 1);
    need.number = cursor_number(&reader->rows);
    uint64_t bytes = cursor_number(&reader->rows);
    want.blocking = bytes == 0;
    if (want.blocking && want.kind < WAITS_COLLECTIVE)
        need.number = UINT64_MAX;
    want.small = bytes > 0 && bytes <= SMALL_BYTES;
    reader->rows.failed |= reader->pose.stand_count == 0;
    if (reader->rows.failed)
        return;
    need.want = pool_intern(reader->pool, &want, sizeof(want));
    HEAP_PUSH(reader->scene->needs, reader->scene->need_count) = need;
    reader->stands[reader->pose.stand_count - 1].need_count++;
    reader->pose.need_count++;
}

static roll_t read_roll(reader_t *reader)
{
    stride_t *strides = NULL;
    roll_t roll = {0};
    for (stride_t stride; (stride.length = (uint32_t)number_below(reader, SCENE_MOST_RANKS)) > 0;) {
        stride.first = (uint32_t)number_below(reader, SCENE_MOST_RANKS);
        stride.step = (uint32_t)number_below(reader, SCENE_MOST_RANKS);
        if (!reader->rows.failed)
            HEAP_PUSH(strides, roll.count) = stride;
    }
    roll.strides = strides;
    reader->rows.failed |= !scene_intern_roll(&roll, reader->pool);
    free(strides);
    return roll;
}

static void read_context(reader_t *reader)
{
    reader->context = cursor_number(&reader->rows);
    context_t context = {.identity = reader->context, .flags = cursor_number(&reader->rows)};
    context.type = cursor_number(&reader->rows);
    const char *name = cursor_text(&reader->rows, reader->pool);
    context.name = name[0] != '\0' ? name : NULL;
    context.made_at = payload_place(&reader->process->payload, cursor_location(&reader->rows),
                                    pool_text(reader->pool, ""));
    context.rolls[0] = read_roll(reader);
    context.rolls[1] = read_roll(reader);
    scene_add_context(reader->scene, &context);

    history_t history = {0};
    uint64_t entered = cursor_number(&reader->rows);
    for (uint64_t i = 0, count = number_below(reader, WAITS_HISTORY + 1); i < count; i++) {
        history.entered[i].site = read_call(reader);
        history.entered[i].root = read_biased(reader, SCENE_MOST_RANKS);
    }
    if (entered > 0)
        scene_add_troupe(reader->scene,
                         &(troupe_t){reader->context,
                                     entered,
                                     pool_intern(reader->pool, &history, sizeof(history)),
                                     {&(rank_range_t){reader->rank, reader->rank}, 1}});
}

static void read_channel(reader_t *reader)
{
    bool outgoing = cursor_number(&reader->rows) != 0;
    uint32_t peer = (uint32_t)number_below(reader, SCENE_MOST_RANKS);
    channel_t channel = {.context = reader->context,
                         .receiver = outgoing ? peer : reader->rank,
                         .sender = outgoing ? reader->rank : peer};
    uint64_t sign = outgoing ? 1 : UINT64_MAX;
    channel.tag_class = (uint32_t)number_below(reader, WAITS_TAG_CLASSES);
    channel.count = sign * cursor_number(&reader->rows);
    channel.tags = sign * cursor_number(&reader->rows);
    channel.squares = sign * cursor_number(&reader->rows);
    channel.last_tag = (int32_t)number_below(reader, (uint64_t)INT32_MAX + 1);
    channel.last_send = read_call(reader);
    traffic_add(&reader->scene->traffic, &channel);
}

/* False if it has no end, as when it outgrew its room. */
static bool read_picture(reader_t *reader)
{
    static void (*const readers[])(reader_t *) = {[WAITS_ROW_THREAD] = read_thread,
                                                  [WAITS_ROW_NEED] = read_need,
                                                  [WAITS_ROW_CONTEXT] = read_context,
                                                  [WAITS_ROW_CHANNEL] = read_channel};
    uint64_t row;
    while ((row = number_below(reader, WAITS_ROW_END + 1)) != 0 && row != WAITS_ROW_END)
        readers[row](reader);
    return row == WAITS_ROW_END;
}

void scene_add(scene_t *scene, opening_t *opening, const process_t *process, gaps_t *gaps,
               pool_t *pool)
{
    actor_t *actor = &opening->actor;
    cursor_t *rest = &opening->rest;
    for (uint64_t count = cursor_number(rest); count > 0 && !rest->failed; count--) {
        uint64_t rank = cursor_number(rest);
        if (rank < SCENE_MOST_RANKS && !rest->failed)
            ranks_add(&scene->silent, (uint32_t)rank);
    }
    reader_t reader = {.scene = scene,
                       .process = process,
                       .pool = pool,
                       .rows = cursor_bytes(rest),
                       .rank = actor->rank,
                       .pose = opening->pose};
    bool pictured = cursor_number(rest) != 0;

    actor->first_need = scene->need_count;
    /* The stack of one that exits shows the exit, as from a handler for SIGTERM. */
    spot_t spot;
    if (!actor->exited && stacks_spot(process, 0, &spot))
        reader.pose.spot = scene_intern_spot(&spot, pool);
    if (rest->failed || (pictured && !read_picture(&reader))) {
        gaps_add(gaps, process->rank, cut_short);
        actor->flags &= ~(uint32_t)WAITS_STEADY;
    }
    /* A dying process samples itself, and knows that it has made no call since its picture. */
    if (reader.pose.spot != NULL && process->record.state == RECORD_SIGNALLED)
        actor->flags |= WAITS_SAMPLED;
    reader.pose.stands = reader.stands;
    actor->pose = scene_intern_pose(reader.pose, pool);
    free(reader.stands);
    HEAP_PUSH(scene->actors, scene->actor_count) = *actor;
}
