/* Gathers the latest scene of a job, and one for each stall. */
#include "tool/report/methods/hang/inquiry.h"

#include <sys/param.h>

static episode_t *episode_with(hang_state_t *state, uint64_t number, uint64_t ms)
{
    episode_t *episode = map_get(&state->episodes, &number, sizeof(number), sizeof(*episode), NULL);
    episode->number = number;
    episode->ms = episode->ms == 0 || ms == 0 ? MAX(episode->ms, ms) : MIN(episode->ms, ms);
    return episode;
}

static void add_process(void *own, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    hang_state_t *state = own;
    opening_t opening;
    if (study->of_baseline || !scene_open(&opening, process, &summary->gaps, study->pool))
        return;
    state->episode_count = MAX(state->episode_count, opening.past.count);
    for (size_t i = 0; i < opening.past.kept; i++)
        episode_with(state, opening.past.episodes[i].number, opening.past.episodes[i].ms);
    scene_add(&state->scene, &opening, process, &summary->gaps, study->pool);
}

static void add_event(void *own, const payload_t *event, event_source_t source, summary_t *summary,
                      const study_t *study)
{
    process_t process = {.rank = source.rank, .payload = *event};
    opening_t opening;
    if (!study->of_baseline && scene_open(&opening, &process, &summary->gaps, study->pool))
        scene_add(&episode_with(own, opening.pose.episode, 0)->scene, &opening, &process,
                  &summary->gaps, study->pool);
}

static void merge(void *own, const void *other)
{
    hang_state_t *into = own;
    const hang_state_t *from = other;
    scene_merge(&into->scene, &from->scene);
    into->episode_count = MAX(into->episode_count, from->episode_count);
    for (size_t i = 0; i < from->episodes.count; i++) {
        const episode_t *episode = map_at(&from->episodes, i);
        scene_merge(&episode_with(into, episode->number, episode->ms)->scene, &episode->scene);
    }
}

static void archive_episode(archive_t *archive, void *item, void *context)
{
    (void)context;
    episode_t *episode = item;
    ARCHIVE_NUMBER(archive, episode->number);
    ARCHIVE_NUMBER(archive, episode->ms);
    scene_archive(archive, &episode->scene);
}

static void keep_episode(archive_t *archive, void *item, void *state)
{
    episode_t *episode = item;
    if (!archive_failed(archive))
        scene_merge(&episode_with(state, episode->number, episode->ms)->scene, &episode->scene);
    scene_free(&episode->scene);
}

static void archive_state(archive_t *archive, void *own)
{
    hang_state_t *state = own;
    scene_archive(archive, &state->scene);
    ARCHIVE_NUMBER(archive, state->episode_count);
    archive_map(archive, &state->episodes, sizeof(episode_t), archive_episode, keep_episode, state);
}

static void conclude(void *own, conclusion_t *conclusion)
{
    hang_state_t *state = own;
    uint64_t lasting = 0;
    const ending_t *ending = &conclusion->summary->ending;
    if (state->scene.actor_count > 0 &&
        (conclusion->outcome != OUTCOME_FINISHED || ending->fates[FATE_EXITED].processes > 0))
        lasting = conclude_latest(state, conclusion);
    conclude_stalls(state, conclusion, lasting);
}

static void free_state(void *own)
{
    hang_state_t *state = own;
    scene_free(&state->scene);
    for (size_t i = 0; i < state->episodes.count; i++)
        scene_free(&((episode_t *)map_at(&state->episodes, i))->scene);
    map_free(&state->episodes);
    groups_free(&state->groups);
}

const method_t method_hang = {.name = "hang",
                              .order = 30,
                              .size = sizeof(hang_state_t),
                              .add_process = add_process,
                              .add_event = add_event,
                              .merge = merge,
                              .archive = archive_state,
                              .conclude = conclude,
                              .free = free_state,
                              .text = hang_write_text,
                              .json = hang_write_json,
                              .dot = hang_write_dot};
