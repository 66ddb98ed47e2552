/* A scene in an archive. What is the pool's is spelt out where it first comes, and is a number
 * after that. A rank's needs follow it, so that no index has to be trusted. */
#include "tool/report/methods/hang/scene.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

/* The things of one type that the archive has had so far. */
typedef struct shelf {
    map_t numbers;
    const void **things;
    size_t count;
} shelf_t;

typedef struct clerk {
    scene_t *scene;
    pool_t *pool;
    shelf_t poses, wants, histories;
    uint32_t rank; /* of the previous actor */
} clerk_t;

/* Returns the pool's. It is given NULL when reading. */
typedef const void *speller_t(archive_t *archive, const void *thing, pool_t *pool);

static const void *archive_thing(archive_t *archive, const void *thing, shelf_t *shelf,
                                 speller_t *spell, pool_t *pool)
{
    size_t number = 0;
    if (!archive->reading) {
        bool added;
        size_t *known = map_get(&shelf->numbers, &thing, sizeof(thing), sizeof(*known), &added);
        number = *known = added ? shelf->count : *known;
    }
    number = archive_below(archive, number, shelf->count + 1);
    if (number == shelf->count) {
        thing = spell(archive, thing, pool);
        HEAP_PUSH(shelf->things, shelf->count) = thing;
    }
    return shelf->things[number];
}

static void shelf_free(shelf_t *shelf)
{
    map_free(&shelf->numbers);
    free((void *)shelf->things);
}

static void archive_site(archive_t *archive, call_site_t *site)
{
    archive_text(archive, &site->call);
    archive_place(archive, &site->where);
}

/* A peer, a tag or a root. */
static int32_t archive_biased(archive_t *archive, int64_t value, uint64_t limit)
{
    uint64_t biased = archive_below(archive, (uint64_t)(value + WAITS_BIAS), limit + WAITS_BIAS);
    return (int32_t)((int64_t)biased - WAITS_BIAS);
}

/* Ranks that are near each other take a byte. */
static uint32_t archive_near(archive_t *archive, uint32_t rank, uint32_t near)
{
    uint64_t read = near + (uint64_t)archive_signed(archive, (int64_t)rank - near);
    return archive_require(archive, read < SCENE_MOST_RANKS) ? (uint32_t)read : 0;
}

static const void *spell_want(archive_t *archive, const void *thing, pool_t *pool)
{
    want_t want = thing != NULL ? *(const want_t *)thing : (want_t){0};
    archive_site(archive, &want.site);
    ARCHIVE_NUMBER(archive, want.context);
    ARCHIVE_BELOW(archive, want.kind, WAITS_NEEDS);
    ARCHIVE_BELOW(archive, want.blocking, 2);
    ARCHIVE_BELOW(archive, want.small, 2);
    return pool_intern(pool, &want, sizeof(want));
}

static void archive_need(archive_t *archive, need_t *need, clerk_t *clerk)
{
    need->want = archive_thing(archive, need->want, &clerk->wants, spell_want, clerk->pool);
    need->number = archive_number(archive, need->number + 1) - 1;
    need->peer = archive_biased(archive, need->peer, SCENE_MOST_RANKS);
    need->tag = archive_biased(archive, need->tag, (uint64_t)INT32_MAX + 1);
}

static const spot_t *archive_spot(archive_t *archive, const spot_t *known, pool_t *pool)
{
    if (archive_number(archive, known != NULL) == 0)
        return NULL;
    spot_t spot = known != NULL ? *known : (spot_t){0};
    archive_place(archive, &spot.where);
    archive_text(archive, &spot.callee);
    ARCHIVE_NUMBER(archive, spot.in_mpi);
    ARCHIVE_NUMBER(archive, spot.asleep);
    ARCHIVE_NUMBER(archive, spot.in_region);
    return scene_intern_spot(&spot, pool);
}

static void archive_stand(archive_t *archive, void *item, void *need_count)
{
    stand_t *stand = item;
    archive_site(archive, &stand->site);
    stand->first_need = *(uint32_t *)need_count;
    ARCHIVE_BELOW(archive, stand->need_count, UINT32_MAX - stand->first_need);
    *(uint32_t *)need_count += stand->need_count;
    ARCHIVE_BELOW(archive, stand->stance, WAITS_STANCES);
    ARCHIVE_BELOW(archive, stand->in_mpi, 2);
    ARCHIVE_BELOW(archive, stand->is_chief, 2);
}

static const void *spell_pose(archive_t *archive, const void *thing, pool_t *pool)
{
    pose_t pose = thing != NULL ? *(const pose_t *)thing : (pose_t){0};
    size_t count = pose.stand_count;
    stand_t *stands = count > 0 ? heap_copy(pose.stands, count * sizeof(*stands)) : NULL;
    pose.spot = archive_spot(archive, pose.spot, pool);
    pose.need_count = 0;
    ARCHIVE_ARRAY(archive, stands, count, archive_stand, &pose.need_count);
    pose.stands = stands;
    pose.stand_count = (uint32_t)count;
    ARCHIVE_NUMBER(archive, pose.after_ms);
    ARCHIVE_NUMBER(archive, pose.episode);
    thing = scene_intern_pose(pose, pool);
    free(stands);
    return thing;
}

static void archive_actor(archive_t *archive, void *item, void *context)
{
    actor_t *actor = item;
    clerk_t *clerk = context;
    scene_t *scene = clerk->scene;
    clerk->rank = actor->rank = archive_near(archive, actor->rank, clerk->rank);
    ARCHIVE_NUMBER(archive, actor->flags);
    ARCHIVE_NUMBER(archive, actor->pid);
    ARCHIVE_NUMBER(archive, actor->exited);
    actor->pose = archive_thing(archive, actor->pose, &clerk->poses, spell_pose, clerk->pool);
    archive_text(archive, &actor->host);
    ARCHIVE_NUMBER(archive, actor->idle_ms);
    ARCHIVE_NUMBER(archive, actor->elapsed_ms);
    if (archive->reading)
        actor->first_need = scene->need_count;
    for (size_t i = 0; i < actor->pose->need_count && !archive_failed(archive); i++) {
        if (archive->reading)
            HEAP_PUSH(scene->needs, scene->need_count) = (need_t){0};
        archive_need(archive, &scene->needs[actor->first_need + i], clerk);
    }
}

static const void *spell_history(archive_t *archive, const void *thing, pool_t *pool)
{
    history_t history = thing != NULL ? *(const history_t *)thing : (history_t){0};
    for (size_t i = 0; i < WAITS_HISTORY; i++) {
        archive_site(archive, &history.entered[i].site);
        history.entered[i].root =
            archive_biased(archive, history.entered[i].root, SCENE_MOST_RANKS);
    }
    return pool_intern(pool, &history, sizeof(history));
}

static void archive_troupe(archive_t *archive, void *item, void *context)
{
    troupe_t *troupe = item;
    clerk_t *clerk = context;
    ARCHIVE_NUMBER(archive, troupe->context);
    ARCHIVE_NUMBER(archive, troupe->count);
    troupe->history =
        archive_thing(archive, troupe->history, &clerk->histories, spell_history, clerk->pool);
    archive_ranks(archive, &troupe->ranks);
}

static void keep_troupe(archive_t *archive, void *item, void *clerk)
{
    troupe_t *troupe = item;
    if (archive_require(archive, troupe->ranks.count > 0))
        scene_add_troupe(((clerk_t *)clerk)->scene, troupe);
    ranks_free(&troupe->ranks);
}

static void archive_stride(archive_t *archive, void *item, void *context)
{
    (void)context;
    stride_t *stride = item;
    ARCHIVE_BELOW(archive, stride->length, SCENE_MOST_RANKS);
    ARCHIVE_BELOW(archive, stride->first, SCENE_MOST_RANKS);
    ARCHIVE_BELOW(archive, stride->step, SCENE_MOST_RANKS);
}

static void archive_roll(archive_t *archive, roll_t *roll, pool_t *pool)
{
    stride_t *strides =
        roll->count > 0 ? heap_copy(roll->strides, roll->count * sizeof(*strides)) : NULL;
    ARCHIVE_ARRAY(archive, strides, roll->count, archive_stride, NULL);
    roll->strides = strides;
    archive_require(archive, scene_intern_roll(roll, pool));
    free(strides);
}

static void archive_context(archive_t *archive, void *item, void *clerk)
{
    context_t *context = item;
    ARCHIVE_NUMBER(archive, context->identity);
    ARCHIVE_NUMBER(archive, context->flags);
    ARCHIVE_NUMBER(archive, context->type);
    archive_text(archive, &context->name);
    archive_place(archive, &context->made_at);
    archive_roll(archive, &context->rolls[0], ((clerk_t *)clerk)->pool);
    archive_roll(archive, &context->rolls[1], ((clerk_t *)clerk)->pool);
}

static void keep_context(archive_t *archive, void *item, void *clerk)
{
    if (!archive_failed(archive))
        scene_add_context(((clerk_t *)clerk)->scene, item);
}

/* Most are on the context of the one before. */
static void archive_channel(archive_t *archive, channel_t *channel, uint64_t last_context)
{
    channel->context = archive_number(archive, channel->context ^ last_context) ^ last_context;
    ARCHIVE_BELOW(archive, channel->receiver, SCENE_MOST_RANKS);
    channel->sender = archive_near(archive, channel->sender, channel->receiver);
    ARCHIVE_BELOW(archive, channel->tag_class, WAITS_TAG_CLASSES);
    ARCHIVE_BELOW(archive, channel->last_tag, (uint64_t)INT32_MAX + 1);
    uint64_t *const sums[] = {&channel->count, &channel->tags, &channel->squares};
    for (size_t i = 0; i < sizeof(sums) / sizeof(*sums); i++)
        *sums[i] = (uint64_t)archive_signed(archive, (int64_t)*sums[i]);
    archive_site(archive, &channel->last_send);
}

static void archive_traffic(archive_t *archive, traffic_t *traffic)
{
    uint64_t context = 0;
    size_t count = archive_count(archive, traffic->count);
    for (size_t i = 0; i < count && !archive_failed(archive); i++) {
        channel_t channel = archive->reading ? (channel_t){0} : traffic->channels[i];
        archive_channel(archive, &channel, context);
        context = channel.context;
        if (archive->reading)
            traffic_add(traffic, &channel);
    }
}

void scene_archive(archive_t *archive, scene_t *scene)
{
    clerk_t clerk = {.scene = scene, .pool = symbols_pool(archive->symbols)};
    ARCHIVE_ARRAY(archive, scene->actors, scene->actor_count, archive_actor, &clerk);
    archive_map(archive, &scene->contexts, sizeof(context_t), archive_context, keep_context,
                &clerk);
    archive_map(archive, &scene->troupes, sizeof(troupe_t), archive_troupe, keep_troupe, &clerk);
    archive_traffic(archive, &scene->traffic);
    archive_ranks(archive, &scene->silent);
    shelf_free(&clerk.poses);
    shelf_free(&clerk.wants);
    shelf_free(&clerk.histories);
}
