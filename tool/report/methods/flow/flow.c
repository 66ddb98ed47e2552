/* Reads and merges the sections of the module `flow`. */
#include "tool/report/methods/flow/flow.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_HOPS = 64
};

static flow_hop_t read_hop(cursor_t *body, pool_t *pool)
{
    flow_hop_t hop = {.rank = process_rank_of(cursor_number(body) + 1)};
    hop.primitive = cursor_text(body, pool);
    hop.site = cursor_number(body);
    hop.offset = (int64_t)cursor_number(body);
    hop.bytes = cursor_number(body);
    hop.damage = cursor_text(body, pool);
    hop.compared = cursor_number(body) != 0;
    hop.from.space = cursor_text(body, pool);
    hop.from.at = cursor_number(body);
    hop.to.space = cursor_text(body, pool);
    hop.to.at = cursor_number(body);
    return hop;
}

static flow_dossier_t read_dossier(cursor_t *body, pool_t *pool)
{
    flow_dossier_t dossier = {.number = cursor_number(body)};
    dossier.cause = cursor_number(body);
    dossier.send_site = cursor_number(body);
    dossier.damage = cursor_text(body, pool);
    dossier.offset = cursor_number(body) & INT64_MAX;
    dossier.length = cursor_number(body) & INT64_MAX;
    dossier.shift = (int64_t)cursor_number(body);
    dossier.basis = cursor_text(body, pool);
    dossier.recipe = cursor_text(body, pool);
    uint64_t bad = cursor_number(body), count = cursor_number(body);
    body->failed |= count > MOST_HOPS || bad > count;
    while (!body->failed && dossier.hop_count < count)
        HEAP_PUSH(dossier.hops, dossier.hop_count) = read_hop(body, pool);
    dossier.bad = (size_t)bad;
    return dossier;
}

static void keep_dossier(flow_state_t *state, const flow_dossier_t *dossier)
{
    bool added;
    flow_dossier_t *kept =
        map_get(&state->dossiers, &dossier->number, sizeof(dossier->number), sizeof(*kept), &added);
    if (!added)
        return;
    *kept = *dossier;
    kept->hops = dossier->hop_count > 0
                     ? heap_copy(dossier->hops, dossier->hop_count * sizeof(flow_hop_t))
                     : NULL;
}

/* Of several, it keeps one that does not depend on their order. */
static void keep_suspect(flow_state_t *state, const flow_suspect_t *suspect)
{
    bool added;
    flow_suspect_t *kept =
        map_get(&state->suspects, &suspect->cause, sizeof(suspect->cause), sizeof(*kept), &added);
    if (added || suspect->hop.rank < kept->hop.rank)
        *kept = *suspect;
}

static void read_section(flow_state_t *state, cursor_t *body, pool_t *pool)
{
    state->present = true;
    for (size_t i = 0; i < FLOW_COUNTS; i++)
        state->counts[i] += cursor_number(body);
    for (uint64_t left = cursor_number(body); left > 0 && !body->failed; left--) {
        flow_suspect_t suspect = {.cause = cursor_number(body)};
        suspect.hop = read_hop(body, pool);
        if (!body->failed)
            keep_suspect(state, &suspect);
    }
    while (body->left > 0 && !body->failed) {
        flow_dossier_t dossier = read_dossier(body, pool);
        if (!body->failed)
            keep_dossier(state, &dossier);
        free(dossier.hops);
    }
}

static void add_process(void *state, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    cursor_t sections = payload_sections(&process->payload);
    for (section_t section; cursor_section(&sections, "flow", &section);) {
        if (!gaps_check_version(&summary->gaps, process->rank, &section, 1, study->pool))
            continue;
        read_section(state, &section.body, study->pool);
        if (section.body.failed)
            gaps_add(&summary->gaps, process->rank, "hold flows of messages that are cut short");
    }
}

static void merge(void *target, const void *source)
{
    flow_state_t *into = target;
    const flow_state_t *from = source;
    into->present |= from->present;
    for (size_t i = 0; i < FLOW_COUNTS; i++)
        into->counts[i] += from->counts[i];
    for (size_t i = 0; i < from->dossiers.count; i++)
        keep_dossier(into, map_at(&from->dossiers, i));
    for (size_t i = 0; i < from->suspects.count; i++)
        keep_suspect(into, map_at(&from->suspects, i));
}

static void archive_hop(archive_t *archive, void *item, void *context)
{
    (void)context;
    flow_hop_t *hop = item;
    archive_rank(archive, &hop->rank);
    archive_name(archive, &hop->primitive);
    ARCHIVE_NUMBER(archive, hop->site);
    ARCHIVE_SIGNED(archive, hop->offset);
    ARCHIVE_NUMBER(archive, hop->bytes);
    archive_name(archive, &hop->damage);
    ARCHIVE_NUMBER(archive, hop->compared);
    archive_name(archive, &hop->from.space);
    ARCHIVE_NUMBER(archive, hop->from.at);
    archive_name(archive, &hop->to.space);
    ARCHIVE_NUMBER(archive, hop->to.at);
}

static void archive_dossier(archive_t *archive, void *item, void *context)
{
    flow_dossier_t *dossier = item;
    ARCHIVE_NUMBER(archive, dossier->number);
    ARCHIVE_NUMBER(archive, dossier->cause);
    ARCHIVE_NUMBER(archive, dossier->send_site);
    archive_name(archive, &dossier->damage);
    archive_name(archive, &dossier->basis);
    archive_name(archive, &dossier->recipe);
    ARCHIVE_BELOW(archive, dossier->offset, (uint64_t)INT64_MAX + 1);
    ARCHIVE_BELOW(archive, dossier->length, (uint64_t)INT64_MAX + 1);
    ARCHIVE_SIGNED(archive, dossier->shift);
    ARCHIVE_ARRAY(archive, dossier->hops, dossier->hop_count, archive_hop, context);
    ARCHIVE_BELOW(archive, dossier->bad, dossier->hop_count + 1);
}

static void take_dossier(archive_t *archive, void *item, void *state)
{
    flow_dossier_t *dossier = item;
    if (archive_require(archive, dossier->hop_count <= MOST_HOPS))
        keep_dossier(state, dossier);
    free(dossier->hops);
}

static void archive_suspect(archive_t *archive, void *item, void *context)
{
    flow_suspect_t *suspect = item;
    ARCHIVE_NUMBER(archive, suspect->cause);
    archive_hop(archive, &suspect->hop, context);
}

static void take_suspect(archive_t *archive, void *item, void *state)
{
    if (!archive_failed(archive))
        keep_suspect(state, item);
}

static void archive_state(archive_t *archive, void *memory)
{
    flow_state_t *state = memory;
    ARCHIVE_NUMBER(archive, state->present);
    for (size_t i = 0; i < FLOW_COUNTS; i++)
        ARCHIVE_NUMBER(archive, state->counts[i]);
    archive_map(archive, &state->dossiers, sizeof(flow_dossier_t), archive_dossier, take_dossier,
                state);
    archive_map(archive, &state->suspects, sizeof(flow_suspect_t), archive_suspect, take_suspect,
                state);
}

static void free_state(void *memory)
{
    flow_state_t *state = memory;
    for (size_t i = 0; i < state->dossiers.count; i++)
        free(((flow_dossier_t *)map_at(&state->dossiers, i))->hops);
    map_free(&state->dossiers);
    map_free(&state->suspects);
    free(state->shown);
}

const flow_dossier_t *flow_dossier_of(const flow_state_t *state, const finding_t *finding)
{
    for (const fact_t *fact = finding->facts;
         fact != NULL && fact < finding->facts + finding->fact_count; fact++)
        if (strcmp(fact->name, "flow") == 0)
            return map_find(&state->dossiers, &fact->number, sizeof(fact->number));
    return NULL;
}

json_t *flow_recipe(const flow_dossier_t *dossier)
{
    json_t *recipe = json_loads(dossier->recipe, 0, NULL);
    if (json_is_object(recipe))
        return recipe;
    json_decref(recipe);
    return NULL;
}

const method_t method_flow = {.name = "flow",
                              .order = 60,
                              .size = sizeof(flow_state_t),
                              .add_process = add_process,
                              .merge = merge,
                              .archive = archive_state,
                              .conclude = flow_conclude,
                              .free = free_state,
                              .text = flow_text,
                              .json = flow_json,
                              .dot = flow_dot};
