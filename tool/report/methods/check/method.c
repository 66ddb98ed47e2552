/* Reads the section of the module `check`, and makes a missing MPI_Finalize its finding: only the
 * report knows that the call never came. */
#include "tool/report/methods/method.h"
#include "tool/report/base/heap.h"
#include "tool/report/methods/check/margin.h"

#include <string.h>

typedef struct state {
    bool unfinalized; /* some rank that was checked has exited so */
    const place_t *init;
    map_t margins;
} state_t;

static void merge(void *into, const void *from)
{
    state_t *state = into;
    const state_t *other = from;
    if (other->unfinalized && (!state->unfinalized || place_compare(other->init, state->init) < 0))
        *state = (state_t){true, other->init, state->margins};
    margins_merge(&state->margins, &other->margins);
}

static void archive_state(archive_t *archive, void *opaque)
{
    state_t *state = opaque;
    ARCHIVE_NUMBER(archive, state->unfinalized);
    archive_place(archive, &state->init);
    margins_archive(archive, &state->margins);
}

static void add_process(void *state, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    cursor_t sections = payload_sections(&process->payload);
    for (section_t section; cursor_section(&sections, "check", &section);) {
        cursor_t *body = &section.body;
        if (!gaps_check_version(&summary->gaps, process->rank, &section, 1, study->pool))
            continue;
        cursor_bytes(body); /* the suppressions file */
        strata_location_t init = cursor_location(body);
        if (ending_fate(process) == FATE_EXITED) {
            const place_t *place =
                payload_place(&process->payload, init, pool_text(study->pool, ""));
            merge(state, &(state_t){true, place != NULL && place->application ? place : NULL, {0}});
        }
        margins_read(&((state_t *)state)->margins, body, &process->payload, study->pool);
        if (body->failed)
            gaps_add(&summary->gaps, process->rank, "hold a section of check that is cut short");
    }
}

static bool is_result_of(const finding_t *finding, const finding_t *race)
{
    bool involved = finding->where == race->where;
    for (size_t i = 0; i < finding->related_count; i++)
        involved |= finding->related[i].where == race->where;
    return involved &&
           (strcmp(finding->kind, "broken-flow") == 0 || strcmp(finding->kind, "corruption") == 0);
}

/* A receiver sees the wrong data before the sender's Wait shows who changed it. */
static void put_races_first(findings_t *findings)
{
    if (findings->count == 0)
        return;
    finding_t *end = findings->items + findings->count;
    for (const finding_t *race = findings->items; race < end; race++) {
        if (race->where == NULL || race->order == UINT64_MAX ||
            strcmp(race->kind, "buffer-race") != 0)
            continue;
        for (finding_t *finding = findings->items; finding < end; finding++)
            if (finding->order <= race->order && is_result_of(finding, race))
                finding->order = race->order + 1;
    }
}

/* A program that gives up with a status other than 0 has not forgotten anything. */
static void conclude(void *opaque, conclusion_t *conclusion)
{
    const state_t *state = opaque;
    pool_t *pool = conclusion->study->pool;
    put_races_first(conclusion->findings);
    margins_explain(&state->margins, conclusion->findings, pool);
    if (!state->unfinalized || conclusion->summary->ending.bad_exit.known)
        return;
    for (size_t i = 0; i < conclusion->findings->count; i++) {
        finding_t *finding = &conclusion->findings->items[i];
        if (finding->precedence != PRECEDENCE_EARLY_EXIT)
            continue;
        finding->kind = pool_text(pool, "leak");
        finding->severity = STRATA_ERROR;
        finding->precedence = PRECEDENCE_MODULE_ERROR;
        finding->order = UINT64_MAX;
        finding->where = state->init;
        HEAP_PUSH(finding->facts, finding->fact_count) =
            (fact_t){pool_text(pool, "rule"), pool_text(pool, "finalize"), 0};
    }
}

static void free_state(void *state)
{
    map_free(&((state_t *)state)->margins);
}

const method_t method_check = {
    .name = "check",
    .order = 900,
    .size = sizeof(state_t),
    .add_process = add_process,
    .merge = merge,
    .archive = archive_state,
    .conclude = conclude,
    .free = free_state,
};
