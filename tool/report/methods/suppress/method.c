/* Takes out the findings that a suppressions file names, after all other methods have had their
 * say, and tells how many those were. */
#include "tool/report/methods/method.h"
#include "tool/report/base/heap.h"
#include "tool/report/methods/suppress/rules.h"

#include <stdlib.h>
#include <string.h>

#define SETTING "check.suppressions"

typedef struct state {
    const char *path; /* that the job recorded, and in the end the one in use; or NULL */
    suppress_rules_t rules;
    uint64_t silenced, errors;
} state_t;

static bool is_usable(const char *path)
{
    pool_t pool = {0};
    suppress_rules_t rules = {0};
    const char *problem = path[0] != '\0' ? suppress_rules_read(path, &rules, &pool) : NULL;
    if (problem != NULL)
        fprintf(stderr, "%s\n", problem);
    free(rules.items);
    pool_free(&pool);
    return problem == NULL;
}

static void take_path(state_t *state, const char *path)
{
    if (path != NULL && path[0] != '\0' && (state->path == NULL || strcmp(path, state->path) < 0))
        state->path = path;
}

static void add_process(void *state, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    (void)summary;
    cursor_t sections = payload_sections(&process->payload);
    for (section_t section; cursor_section(&sections, "check", &section);)
        if (section.version == 1)
            take_path(state, cursor_text(&section.body, study->pool));
}

static void merge(void *into, const void *from)
{
    take_path(into, ((const state_t *)from)->path);
}

static void archive_state(archive_t *archive, void *state)
{
    archive_text(archive, &((state_t *)state)->path);
}

static bool silences(state_t *state, const finding_t *finding)
{
    for (size_t i = 0; i < state->rules.count; i++) {
        if (suppress_rule_matches(&state->rules.items[i], finding)) {
            state->rules.items[i].silenced++;
            state->silenced++;
            state->errors += finding->severity == STRATA_ERROR;
            return true;
        }
    }
    return false;
}

static void conclude(void *opaque, conclusion_t *conclusion)
{
    state_t *state = opaque;
    pool_t *pool = conclusion->study->pool;
    findings_t *findings = conclusion->findings;
    const char *setting = study_setting(conclusion->study, SETTING);
    if (setting != NULL)
        state->path = setting[0] != '\0' ? setting : NULL;
    if (state->path == NULL)
        return;
    const char *problem = suppress_rules_read(state->path, &state->rules, pool);
    state->path = problem == NULL ? pool_text(pool, state->path) : NULL;
    if (problem != NULL)
        findings_add_incomplete(findings, PRECEDENCE_DAMAGE, &(ranks_t){0},
                                pool_format(pool, "%s; no finding is suppressed", problem));
    for (size_t i = findings->count; i-- > 0;)
        if (silences(state, &findings->items[i]))
            findings_remove(findings, i);
}

static void release(void *state)
{
    free(((state_t *)state)->rules.items);
}

static void text(const void *opaque, page_t *page)
{
    const state_t *state = opaque;
    if (state->path == NULL)
        return;
    fprintf(page->out, "Suppressed: %s (%s) by %s\n",
            page_counted(page, state->silenced, "finding"),
            page_counted(page, state->errors, "error"), state->path);
    for (size_t i = 0; page->detail == DETAIL_ALL && i < state->rules.count; i++)
        fprintf(page->out, "    line %zu: %s\n", state->rules.items[i].number,
                page_counted(page, state->rules.items[i].silenced, "finding"));
}

static void json(const void *opaque, json_t *document, size_t job)
{
    const state_t *state = opaque;
    if (state->path == NULL)
        return;
    json_t *run = json_object_get(document, "run");
    json_int_t before = json_integer_value(json_object_get(run, "suppressed"));
    json_object_set_new(run, "suppressed", json_integer(before + (json_int_t)state->silenced));
    for (size_t i = 0; i < state->rules.count; i++) {
        const suppress_rule_t *rule = &state->rules.items[i];
        json_t *entry = json_pack("{s:s, s:I, s:I}", "file", state->path, "line",
                                  (json_int_t)rule->number, "findings", (json_int_t)rule->silenced);
        if (job != 0)
            json_object_set_new(entry, "job", json_integer((json_int_t)job));
        json_array_append_new(method_json_array(document, "suppressions"), entry);
    }
}

static const method_setting_t settings[] = {
    {SETTING, "a file of suppressions, or nothing for none", is_usable},
    {0},
};

const method_t method_suppress = {
    .name = "suppress",
    .order = 1000,
    .size = sizeof(state_t),
    .settings = settings,
    .add_process = add_process,
    .merge = merge,
    .archive = archive_state,
    .conclude = conclude,
    .free = release,
    .text = text,
    .json = json,
};
