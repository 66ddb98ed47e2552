/* Reads the section `hang` into a scene. */
#include "tool/report/methods/hang/scene.h"

#include "tool/report/base/heap.h"

#include <string.h>
#include <strings.h>

enum {
    SMALL_BYTES = 1 << 20
};

typedef struct reader {
    scene_t *scene;
    const process_t *process;
    pool_t *pool;
    cursor_t rows;
    actor_t *actor;
    uint64_t context;  /* of the latest such row */
    uint64_t run_room; /* how many more members it may spell out */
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
    opening->actor.after_ms = cursor_number(body);
    opening->actor.idle_ms = cursor_number(body);
    opening->actor.episode = cursor_number(body);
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
    const char *call = cursor_text(&reader->rows, reader->pool);
    strata_location_t location = cursor_location(&reader->rows);
    return (call_site_t){call[0] != '\0' ? call : NULL,
                         payload_place(&reader->process->payload, location, call)};
}

static void read_thread(reader_t *reader)
{
    uint64_t id = cursor_number(&reader->rows);
    stand_t stand = {.stance = (waits_stance_t)number_below(reader, WAITS_STANCES),
                     .first_need = reader->scene->need_count};
    stand.site = read_call(reader);
    spot_t spot;
    if (stand.stance != WAITS_PENDING && stand.stance != WAITS_OUTSIDE && reader->actor->has_spot &&
        stacks_spot(reader->process, id, &spot)) {
        /* The call may have been left by an exception. A Fortran binding has another name. */
        bool in_other = spot.callee != NULL && stand.site.call != NULL &&
                        strncmp(spot.callee, "MPI_", 4) == 0 &&
                        strncasecmp(spot.callee, stand.site.call, strlen(stand.site.call)) != 0;
        stand.in_mpi = spot.in_mpi && !in_other;
        stand.is_chief = spot.where == reader->actor->spot.where;
    }
    HEAP_PUSH(reader->scene->stands, reader->scene->stand_count) = stand;
    reader->actor->stand_count++;
}

static void read_need(reader_t *reader)
{
    need_t need = {.kind = (waits_need_t)number_below(reader, WAITS_NEEDS)};
    need.site = read_call(reader);
    need.context = cursor_number(&reader->rows);
    need.peer = read_biased(reader, SCENE_MOST_RANKS);
    need.tag = read_biased(reader, (uint64_t)INT32_MAX + 1);
    need.number = cursor_number(&reader->rows);
    uint64_t bytes = cursor_number(&reader->rows);
    need.blocking = bytes == 0;
    if (need.blocking && need.kind < WAITS_COLLECTIVE)
        need.number = UINT64_MAX;
    need.small = bytes > 0 && bytes <= SMALL_BYTES;
    reader->rows.failed |= reader->actor->stand_count == 0;
    if (reader->rows.failed)
        return;
    HEAP_PUSH(reader->scene->needs, reader->scene->need_count) = need;
    reader->scene->stands[reader->scene->stand_count - 1].need_count++;
}

/* `group` is NULL to skip it. */
static void read_group(reader_t *reader, ranks_t *group)
{
    for (uint64_t length; (length = number_below(reader, SCENE_MOST_RANKS)) > 0;) {
        uint64_t first = number_below(reader, SCENE_MOST_RANKS);
        uint64_t step = number_below(reader, SCENE_MOST_RANKS), last = first + (length - 1) * step;
        reader->rows.failed |= last >= SCENE_MOST_RANKS || (step > 1 && length > reader->run_room);
        if (group == NULL || reader->rows.failed)
            continue;
        ranks_t run = {0};
        if (step <= 1)
            HEAP_PUSH(run.ranges, run.count) = (rank_range_t){(uint32_t)first, (uint32_t)last};
        for (uint64_t i = 0; step > 1 && i < length; i++, reader->run_room--)
            ranks_add(&run, (uint32_t)(first + i * step));
        ranks_merge(group, &run);
        ranks_free(&run);
    }
}

static void read_context(reader_t *reader)
{
    reader->context = cursor_number(&reader->rows);
    context_t read = {.identity = reader->context, .flags = cursor_number(&reader->rows)};
    read.type = cursor_number(&reader->rows);
    const char *name = cursor_text(&reader->rows, reader->pool);
    read.name = name[0] != '\0' ? name : NULL;
    read.made_at = payload_place(&reader->process->payload, cursor_location(&reader->rows),
                                 pool_text(reader->pool, ""));
    context_t *context = scene_add_context(reader->scene, &read);
    bool known = context->groups[0].count > 0;
    read_group(reader, known ? NULL : &context->groups[0]);
    read_group(reader, known ? NULL : &context->groups[1]);

    member_t member = {.context = reader->context, .rank = reader->actor->rank};
    history_t history = {0};
    member.count = cursor_number(&reader->rows);
    for (uint64_t i = 0, count = number_below(reader, WAITS_HISTORY + 1); i < count; i++) {
        history.entered[i].site = read_call(reader);
        history.entered[i].root = read_biased(reader, SCENE_MOST_RANKS);
    }
    member.history = scene_add_history(reader->scene, &history);
    if (member.count > 0)
        HEAP_PUSH(reader->scene->members, reader->scene->member_count) = member;
}

static void read_channel(reader_t *reader)
{
    bool outgoing = cursor_number(&reader->rows) != 0;
    uint32_t self = reader->actor->rank, peer = (uint32_t)number_below(reader, SCENE_MOST_RANKS);
    traffic_t traffic = {.context = reader->context,
                         .receiver = outgoing ? peer : self,
                         .sender = outgoing ? self : peer};
    uint64_t sign = outgoing ? 1 : UINT64_MAX;
    traffic.tag_class = (uint32_t)number_below(reader, WAITS_TAG_CLASSES);
    traffic.count = sign * cursor_number(&reader->rows);
    traffic.tags = sign * cursor_number(&reader->rows);
    traffic.squares = sign * cursor_number(&reader->rows);
    traffic.last_tag = (int32_t)number_below(reader, (uint64_t)INT32_MAX + 1);
    traffic.last_send = read_call(reader);
    HEAP_PUSH(reader->scene->traffic, reader->scene->traffic_count) = traffic;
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
    reader_t reader = {scene, process, pool, cursor_bytes(rest), actor, 0, SCENE_MOST_RANKS};
    bool pictured = cursor_number(rest) != 0;

    actor->first_stand = scene->stand_count;
    /* The stack of one that exits shows the exit, as from a handler for SIGTERM. */
    actor->has_spot = !actor->exited && stacks_spot(process, 0, &actor->spot);
    if (rest->failed || (pictured && !read_picture(&reader))) {
        gaps_add(gaps, process->rank, cut_short);
        actor->flags &= ~(uint32_t)WAITS_STEADY;
    }
    /* A dying process samples itself, and knows that it has made no call since its picture. */
    if (actor->has_spot && process->record.state == RECORD_SIGNALLED)
        actor->flags |= WAITS_SAMPLED;
    HEAP_PUSH(scene->actors, scene->actor_count) = *actor;
}
