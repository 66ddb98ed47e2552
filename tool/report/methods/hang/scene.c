/* Merges scenes, and finds things in them. */
#include "tool/report/methods/hang/scene.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    RANGES_PER_RANK = 64, /* of the groups that it waits in */
    TEARDOWN_MS = 2500,   /* from the end of a job's first rank to that of its last */
};

void scene_add_context(scene_t *scene, const context_t *context)
{
    context_t *sum =
        map_get(&scene->contexts, &context->identity, sizeof(uint64_t), sizeof(*sum), NULL);
    sum->identity = context->identity;
    sum->flags |= context->flags;
    sum->type = context->type;
    /* Ranks may differ in these, and the order of reading must not matter. */
    if (sum->name == NULL || (context->name != NULL && strcmp(context->name, sum->name) < 0))
        sum->name = context->name;
    if (sum->made_at == NULL ||
        (context->made_at != NULL && place_compare(context->made_at, sum->made_at) < 0))
        sum->made_at = context->made_at;
    if (sum->rolls[0].count == 0)
        memcpy(sum->rolls, context->rolls, sizeof(sum->rolls));
}

void scene_add_troupe(scene_t *scene, const troupe_t *troupe)
{
    const uint64_t key[] = {troupe->context, troupe->count, (uintptr_t)troupe->history};
    troupe_t *sum = map_get(&scene->troupes, key, sizeof(key), sizeof(*sum), NULL);
    *sum = (troupe_t){troupe->context, troupe->count, troupe->history, sum->ranks};
    ranks_merge(&sum->ranks, &troupe->ranks);
}

const spot_t *scene_intern_spot(const spot_t *spot, pool_t *pool)
{
    spot_t padded;
    memset(&padded, 0, sizeof(padded));
    padded.where = spot->where;
    padded.callee = spot->callee;
    padded.in_mpi = spot->in_mpi;
    padded.asleep = spot->asleep;
    padded.in_region = spot->in_region;
    return pool_intern(pool, &padded, sizeof(padded));
}

const pose_t *scene_intern_pose(pose_t pose, pool_t *pool)
{
    pose.stands = pose.stand_count > 0
                      ? pool_intern(pool, pose.stands, pose.stand_count * sizeof(stand_t))
                      : NULL;
    return pool_intern(pool, &pose, sizeof(pose));
}

bool scene_intern_roll(roll_t *roll, pool_t *pool)
{
    uint64_t members = 0;
    bool sound = true;
    for (size_t i = 0; i < roll->count; i++) {
        stride_t stride = roll->strides[i];
        members += stride.length;
        sound &= stride.length > 0 && members <= SCENE_MOST_RANKS &&
                 stride.first + (uint64_t)(stride.length - 1) * stride.step < SCENE_MOST_RANKS;
    }
    roll->count = sound ? roll->count : 0;
    roll->strides =
        roll->count > 0 ? pool_intern(pool, roll->strides, roll->count * sizeof(stride_t)) : NULL;
    return sound;
}

void scene_merge(scene_t *into, const scene_t *from)
{
    for (size_t i = 0; i < from->actor_count; i++) {
        HEAP_PUSH(into->actors, into->actor_count) = from->actors[i];
        into->actors[into->actor_count - 1].first_need += into->need_count;
    }
    for (size_t i = 0; i < from->need_count; i++)
        HEAP_PUSH(into->needs, into->need_count) = from->needs[i];
    for (size_t i = 0; i < from->contexts.count; i++)
        scene_add_context(into, map_at(&from->contexts, i));
    for (size_t i = 0; i < from->troupes.count; i++)
        scene_add_troupe(into, map_at(&from->troupes, i));
    for (size_t i = 0; i < from->traffic.count; i++)
        traffic_add(&into->traffic, &from->traffic.channels[i]);
    ranks_merge(&into->silent, &from->silent);
}

void scene_free(scene_t *scene)
{
    free(scene->actors);
    free(scene->needs);
    for (size_t i = 0; i < scene->contexts.count; i++) {
        context_t *context = map_at(&scene->contexts, i);
        ranks_free(&context->groups[0]);
        ranks_free(&context->groups[1]);
        free((void *)context->troupes);
    }
    map_free(&scene->contexts);
    for (size_t i = 0; i < scene->troupes.count; i++)
        ranks_free(&((troupe_t *)map_at(&scene->troupes, i))->ranks);
    map_free(&scene->troupes);
    traffic_free(&scene->traffic);
    ranks_free(&scene->silent);
}

static int by_rank(const void *a, const void *b)
{
    return ORDER(((const actor_t *)a)->rank, ((const actor_t *)b)->rank);
}

static int by_first_rank(const void *a, const void *b)
{
    const troupe_t *first = *(const troupe_t *const *)a, *second = *(const troupe_t *const *)b;
    int order = ORDER(ranks_first(&first->ranks), ranks_first(&second->ranks));
    return order != 0 ? order : ORDER(first->count, second->count);
}

static ranks_t spell_out(roll_t roll, uint32_t size)
{
    ranks_t group = {0};
    for (const stride_t *stride = roll.strides; roll.count-- > 0; stride++) {
        uint32_t last = stride->first + (stride->length - 1) * stride->step;
        if (stride->step <= 1 && stride->first < size)
            ranks_pile(&group, (rank_range_t){stride->first, MIN(last, size - 1)});
        for (uint32_t rank = stride->first; stride->step > 1 && rank <= last && rank < size;
             rank += stride->step)
            ranks_pile(&group, (rank_range_t){rank, rank});
    }
    ranks_sort(&group);
    return group;
}

/* A few damaged rows could ask for any amount of memory. */
static void settle_contexts(scene_t *scene, uint32_t size)
{
    uint64_t room = SCENE_MOST_RANKS + RANGES_PER_RANK * (uint64_t)scene->actor_count, used = 0;
    for (size_t i = 0; i < scene->contexts.count; i++) {
        context_t *context = map_at(&scene->contexts, i);
        if (used > room) {
            context->flags |= WAITS_CONTEXT_VAGUE;
            continue;
        }
        context->groups[0] = spell_out(context->rolls[0], size);
        context->groups[1] = spell_out(context->rolls[1], size);
        used += context->groups[0].count + context->groups[1].count;
    }
    const troupe_t **troupes = map_sorted(&scene->troupes, by_first_rank);
    for (size_t i = 0; i < scene->troupes.count; i++) {
        context_t *context = map_find(&scene->contexts, &troupes[i]->context, sizeof(uint64_t));
        if (context != NULL)
            HEAP_PUSH(context->troupes, context->troupe_count) = troupes[i];
    }
    free((void *)troupes);
}

void scene_settle(scene_t *scene, uint32_t size)
{
    /* A handler for SIGTERM may exit, and the rank was then still where its picture shows it. */
    uint64_t latest_ms = 0;
    for (size_t i = 0; i < scene->actor_count; i++)
        latest_ms = MAX(latest_ms, scene->actors[i].elapsed_ms);
    for (size_t i = 0; i < scene->actor_count; i++) {
        actor_t *actor = &scene->actors[i];
        actor->exited &=
            !(actor->flags & WAITS_STILL) && latest_ms - actor->elapsed_ms > TEARDOWN_MS;
    }
    heap_sort(scene->actors, scene->actor_count, sizeof(actor_t), by_rank);
    settle_contexts(scene, size);
}

const actor_t *scene_actor(const scene_t *scene, uint32_t rank)
{
    if (rank < scene->actor_count && scene->actors[rank].rank == rank)
        return &scene->actors[rank];
    return scene->actor_count == 0 ? NULL
                                   : bsearch(&(actor_t){.rank = rank}, scene->actors,
                                             scene->actor_count, sizeof(actor_t), by_rank);
}

const context_t *scene_context(const scene_t *scene, uint64_t identity)
{
    return map_find(&scene->contexts, &identity, sizeof(identity));
}
