/* A scene in an archive. A rank's stands and needs follow it, so that no index has to be trusted.
 */
#include "tool/report/methods/hang/scene.h"

#include "tool/report/base/heap.h"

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

static void archive_need(archive_t *archive, need_t *need)
{
    ARCHIVE_BELOW(archive, need->kind, WAITS_NEEDS);
    need->peer = archive_biased(archive, need->peer, SCENE_MOST_RANKS);
    need->tag = archive_biased(archive, need->tag, (uint64_t)INT32_MAX + 1);
    ARCHIVE_NUMBER(archive, need->blocking);
    ARCHIVE_NUMBER(archive, need->small);
    archive_site(archive, &need->site);
    ARCHIVE_NUMBER(archive, need->context);
    need->number = archive_number(archive, need->number + 1) - 1;
}

static void archive_stand(archive_t *archive, scene_t *scene, stand_t *stand)
{
    ARCHIVE_BELOW(archive, stand->stance, WAITS_STANCES);
    ARCHIVE_NUMBER(archive, stand->in_mpi);
    ARCHIVE_NUMBER(archive, stand->is_chief);
    archive_site(archive, &stand->site);
    size_t count = archive_count(archive, stand->need_count);
    for (size_t i = 0; i < count && !archive_failed(archive); i++) {
        if (archive->reading) {
            HEAP_PUSH(scene->needs, scene->need_count) = (need_t){0};
            stand->need_count++;
        }
        archive_need(archive, &scene->needs[stand->first_need + i]);
    }
}

static void archive_spot(archive_t *archive, spot_t *spot)
{
    archive_place(archive, &spot->where);
    archive_text(archive, &spot->callee);
    ARCHIVE_NUMBER(archive, spot->in_mpi);
    ARCHIVE_NUMBER(archive, spot->asleep);
    ARCHIVE_NUMBER(archive, spot->in_region);
}

static void archive_actor(archive_t *archive, void *item, void *context)
{
    actor_t *actor = item;
    scene_t *scene = context;
    ARCHIVE_BELOW(archive, actor->rank, SCENE_MOST_RANKS);
    ARCHIVE_NUMBER(archive, actor->flags);
    ARCHIVE_NUMBER(archive, actor->pid);
    ARCHIVE_NUMBER(archive, actor->exited);
    ARCHIVE_NUMBER(archive, actor->has_spot);
    archive_spot(archive, &actor->spot);
    archive_text(archive, &actor->host);
    ARCHIVE_NUMBER(archive, actor->after_ms);
    ARCHIVE_NUMBER(archive, actor->idle_ms);
    ARCHIVE_NUMBER(archive, actor->elapsed_ms);
    ARCHIVE_NUMBER(archive, actor->episode);
    if (archive->reading)
        actor->first_stand = scene->stand_count;
    size_t count = archive_count(archive, actor->stand_count);
    for (size_t i = 0; i < count && !archive_failed(archive); i++) {
        if (archive->reading) {
            HEAP_PUSH(scene->stands, scene->stand_count) =
                (stand_t){.first_need = scene->need_count};
            actor->stand_count++;
        }
        archive_stand(archive, scene, &scene->stands[actor->first_stand + i]);
    }
}

static void archive_history(archive_t *archive, void *item, void *context)
{
    (void)context;
    history_t *history = item;
    for (size_t i = 0; i < WAITS_HISTORY; i++) {
        archive_site(archive, &history->entered[i].site);
        history->entered[i].root =
            archive_biased(archive, history->entered[i].root, SCENE_MOST_RANKS);
    }
}

static void keep_history(archive_t *archive, void *item, void *scene)
{
    if (!archive_failed(archive))
        scene_add_history(scene, item);
}

static void archive_member(archive_t *archive, void *item, void *context)
{
    member_t *member = item;
    const map_t *histories = &((const scene_t *)context)->histories;
    ARCHIVE_NUMBER(archive, member->context);
    ARCHIVE_NUMBER(archive, member->count);
    ARCHIVE_BELOW(archive, member->rank, SCENE_MOST_RANKS);
    size_t index =
        archive_below(archive, archive->reading ? 0 : member->history->index, histories->count);
    if (!archive_failed(archive))
        member->history = map_at(histories, index);
}

static void archive_traffic(archive_t *archive, void *item, void *context)
{
    (void)context;
    traffic_t *traffic = item;
    ARCHIVE_NUMBER(archive, traffic->context);
    ARCHIVE_BELOW(archive, traffic->receiver, SCENE_MOST_RANKS);
    ARCHIVE_BELOW(archive, traffic->sender, SCENE_MOST_RANKS);
    ARCHIVE_BELOW(archive, traffic->tag_class, WAITS_TAG_CLASSES);
    traffic->last_tag = archive_biased(archive, traffic->last_tag, (uint64_t)INT32_MAX + 1);
    uint64_t *const sums[] = {&traffic->count, &traffic->tags, &traffic->squares};
    for (size_t i = 0; i < sizeof(sums) / sizeof(*sums); i++)
        *sums[i] = (uint64_t)archive_signed(archive, (int64_t)*sums[i]);
    archive_site(archive, &traffic->last_send);
}

static void archive_context(archive_t *archive, void *item, void *unused)
{
    (void)unused;
    context_t *context = item;
    ARCHIVE_NUMBER(archive, context->identity);
    ARCHIVE_NUMBER(archive, context->flags);
    ARCHIVE_NUMBER(archive, context->type);
    archive_text(archive, &context->name);
    archive_place(archive, &context->made_at);
    archive_ranks(archive, &context->groups[0]);
    archive_ranks(archive, &context->groups[1]);
}

static void keep_context(archive_t *archive, void *item, void *scene)
{
    context_t *context = item;
    if (!archive_failed(archive))
        scene_add_context(scene, context);
    ranks_free(&context->groups[0]);
    ranks_free(&context->groups[1]);
}

void scene_archive(archive_t *archive, scene_t *scene)
{
    archive_map(archive, &scene->contexts, sizeof(context_t), archive_context, keep_context, scene);
    archive_map(archive, &scene->histories, sizeof(history_t), archive_history, keep_history,
                scene);
    ARCHIVE_ARRAY(archive, scene->actors, scene->actor_count, archive_actor, scene);
    ARCHIVE_ARRAY(archive, scene->members, scene->member_count, archive_member, scene);
    ARCHIVE_ARRAY(archive, scene->traffic, scene->traffic_count, archive_traffic, NULL);
    archive_ranks(archive, &scene->silent);
}
