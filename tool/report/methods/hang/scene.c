/* Merges scenes, and finds things in them. */
#include "tool/report/methods/hang/scene.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    TEARDOWN_MS = 2500 /* from the end of a job's first rank to that of its last */
};

context_t *scene_add_context(scene_t *scene, const context_t *context)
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
    if (sum->groups[0].count == 0) {
        ranks_merge(&sum->groups[0], &context->groups[0]);
        ranks_merge(&sum->groups[1], &context->groups[1]);
    }
    return sum;
}

const history_t *scene_add_history(scene_t *scene, const history_t *history)
{
    bool added;
    history_t *kept = map_get(&scene->histories, history->entered, sizeof(history->entered),
                              sizeof(*history), &added);
    if (added) {
        *kept = *history;
        kept->index = scene->histories.count - 1;
    }
    return kept;
}

void scene_merge(scene_t *into, const scene_t *from)
{
    size_t stands = into->stand_count, needs = into->need_count;
    for (size_t i = 0; i < from->actor_count; i++) {
        HEAP_PUSH(into->actors, into->actor_count) = from->actors[i];
        into->actors[into->actor_count - 1].first_stand += stands;
    }
    for (size_t i = 0; i < from->stand_count; i++) {
        HEAP_PUSH(into->stands, into->stand_count) = from->stands[i];
        into->stands[into->stand_count - 1].first_need += needs;
    }
    for (size_t i = 0; i < from->need_count; i++)
        HEAP_PUSH(into->needs, into->need_count) = from->needs[i];
    for (size_t i = 0; i < from->member_count; i++) {
        member_t member = from->members[i];
        member.history = scene_add_history(into, member.history);
        HEAP_PUSH(into->members, into->member_count) = member;
    }
    for (size_t i = 0; i < from->traffic_count; i++)
        HEAP_PUSH(into->traffic, into->traffic_count) = from->traffic[i];
    for (size_t i = 0; i < from->contexts.count; i++)
        scene_add_context(into, map_at(&from->contexts, i));
    ranks_merge(&into->silent, &from->silent);
}

void scene_free(scene_t *scene)
{
    free(scene->actors);
    free(scene->stands);
    free(scene->needs);
    free(scene->members);
    free(scene->traffic);
    for (size_t i = 0; i < scene->contexts.count; i++) {
        context_t *context = map_at(&scene->contexts, i);
        ranks_free(&context->groups[0]);
        ranks_free(&context->groups[1]);
    }
    map_free(&scene->contexts);
    map_free(&scene->histories);
    ranks_free(&scene->silent);
}

static int by_rank(const void *a, const void *b)
{
    return ORDER(((const actor_t *)a)->rank, ((const actor_t *)b)->rank);
}

static int by_context_and_rank(const void *a, const void *b)
{
    const member_t *first = a, *second = b;
    return first->context != second->context ? ORDER(first->context, second->context)
                                             : ORDER(first->rank, second->rank);
}

void scene_settle(scene_t *scene)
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
    heap_sort(scene->members, scene->member_count, sizeof(member_t), by_context_and_rank);
}

const actor_t *scene_actor(const scene_t *scene, uint32_t rank)
{
    if (rank < scene->actor_count && scene->actors[rank].rank == rank)
        return &scene->actors[rank];
    return scene->actor_count == 0 ? NULL
                                   : bsearch(&(actor_t){.rank = rank}, scene->actors,
                                             scene->actor_count, sizeof(actor_t), by_rank);
}

const member_t *scene_member(const scene_t *scene, uint64_t context, uint32_t rank)
{
    return scene->member_count == 0
               ? NULL
               : bsearch(&(member_t){.context = context, .rank = rank}, scene->members,
                         scene->member_count, sizeof(member_t), by_context_and_rank);
}

const context_t *scene_context(const scene_t *scene, uint64_t identity)
{
    return map_find(&scene->contexts, &identity, sizeof(identity));
}
