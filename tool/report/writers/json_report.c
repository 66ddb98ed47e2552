/* Writes the frame of the JSON report: the run, its jobs and its findings. */
#include "tool/report/writers/json_report.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    REPORT_FORMAT = 1
};

json_t *report_json_number(uint64_t number)
{
    return json_integer((json_int_t)MIN(number, (uint64_t)INT64_MAX));
}

json_t *report_json_seconds(uint64_t ns)
{
    return json_real((double)ns / 1e9);
}

json_t *report_json_ranks(const ranks_t *ranks)
{
    char *text = ranks_text(ranks);
    json_t *value = json_string(text);
    free(text);
    return value;
}

void report_json_set(json_t *object, const char *key, json_t *value)
{
    if (value != NULL)
        json_object_set_new(object, key, value);
}

json_t *report_json_place(const place_t *place)
{
    if (place == NULL)
        return NULL;
    if (place->file != NULL)
        return json_pack("{s:s*, s:s, s:I}", "function", place->function, "file", place->file,
                         "line", (json_int_t)place->line);
    return json_pack("{s:s*, s:s, s:o}", "function", place->function, "object", place->object,
                     "offset", report_json_number(place->offset));
}

static json_t *strings(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(texts[i]));
    return array;
}

json_t *report_json_related(const related_t *related)
{
    const awaited_t *awaited = &related->awaited;
    json_t *object =
        json_pack("{s:o, s:s*, s:s*, s:s*}", "ranks", report_json_ranks(&related->ranks), "call",
                  related->call, "peer", awaited->peers, "communicator", awaited->communicator);
    if (awaited->has_tag)
        report_json_set(object, "tag",
                        awaited->tag >= 0 ? json_integer(awaited->tag) : json_string("any"));
    json_t *place = report_json_place(related->where);
    json_object_update(object, place);
    json_decref(place);
    return object;
}

static json_t *related_calls(const finding_t *finding)
{
    json_t *array = finding->related_count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < finding->related_count; i++)
        json_array_append_new(array, report_json_related(&finding->related[i]));
    return array;
}

/* They cannot replace a key of the report's own. */
static void add_facts(json_t *object, const finding_t *finding)
{
    for (size_t i = 0; i < finding->fact_count; i++) {
        const fact_t *fact = &finding->facts[i];
        if (json_object_get(object, fact->name) == NULL)
            report_json_set(object, fact->name,
                            fact->text != NULL ? json_string(fact->text)
                                               : json_integer(fact->number));
    }
}

json_t *report_json_finding(const finding_t *finding, bool several_jobs)
{
    json_t *object =
        json_pack("{s:s, s:s, s:s, s:o, s:s, s:s*, s:s*}", "kind", finding->kind, "severity",
                  finding_severity_name(finding), "blame", finding_blame_name(finding), "ranks",
                  report_json_ranks(&finding->ranks), "message", finding->message, "call",
                  finding->call, "signal", finding->signal);
    report_json_set(object, "where", report_json_place(finding->where));
    report_json_set(object, "related", related_calls(finding));
    if (finding->has_code)
        report_json_set(object, "code", json_integer(finding->code));
    if (finding->count > 0)
        report_json_set(object, "count", report_json_number(finding->count));
    if (finding->file_count > 0)
        report_json_set(object, "files", strings(finding->files, finding->file_count));
    if (several_jobs && finding->job > 0)
        report_json_set(object, "job", report_json_number(finding->job));
    add_facts(object, finding);
    return object;
}

static json_t *coverage_of(const coverage_t *coverage)
{
    json_t *object = coverage->rows.count > 0 ? json_object() : NULL;
    for (size_t i = 0; i < coverage->rows.count; i++) {
        const covered_t *row = map_at(&coverage->rows, i);
        report_json_set(object, row->what,
                        json_pack("{s:o, s:o}", "checked", report_json_number(row->checked),
                                  "unchecked", report_json_number(row->unchecked)));
    }
    return object;
}

static json_t *programs_of(const world_t *world)
{
    json_t *array = json_array();
    const program_t **programs = world_programs(world);
    for (size_t i = 0; i < world->programs.count; i++)
        json_array_append_new(array, json_pack("{s:s, s:o}", "path", programs[i]->path, "ranks",
                                               report_json_ranks(&programs[i]->ranks)));
    free(programs);
    return array;
}

static json_t *chain_of(const world_t *world)
{
    json_t *array = json_array();
    for (size_t i = 0; i < world->chain_length; i++)
        json_array_append_new(array, json_pack("{s:s, s:s}", "name", world->chain[i].name, "stack",
                                               world->chain[i].stack));
    return array;
}

static json_t *fates_of(const ending_t *ending)
{
    json_t *object = json_object();
    for (fate_t fate = 0; fate < FATE_COUNT; fate++)
        if (ending->fates[fate].processes > 0)
            report_json_set(object, fate_name(fate), report_json_ranks(&ending->fates[fate].ranks));
    return object;
}

static json_t *job_object(const job_t *job, outcome_t outcome, bool whole)
{
    const world_t *world = &job->summary.world;
    json_t *object = json_object();
    report_json_set(object, "ranks", report_json_number(world_size(world)));
    report_json_set(object, "mpi", json_string(world->mpi != NULL ? world->mpi : ""));
    report_json_set(object, "outcome", json_string(outcome_name(outcome)));
    report_json_set(object, "missing_ranks", report_json_ranks(&job->missing));
    report_json_set(object, "fates", fates_of(&job->summary.ending));
    report_json_set(object, "nodes", report_json_number(world->nodes));
    report_json_set(object, "spawned", json_boolean(world->spawned));
    report_json_set(object, "started", report_json_seconds(world->started_ns));
    report_json_set(object, "seconds", report_json_seconds(world->elapsed_ns));
    report_json_set(object, "programs", programs_of(world));
    report_json_set(object, "chain", chain_of(world));
    report_json_set(object, "coverage", coverage_of(&job->summary.coverage));
    report_json_profile_totals(object, &job->summary.profile, whole);
    return object;
}

static json_t *run_object(const run_t *run, bool whole)
{
    json_t *object = job_object(run->jobs.items[0], run->outcome, whole);
    report_json_set(object, "notes", strings(run->notes, run->note_count));
    if (run->jobs.count == 1)
        return object;

    json_t *jobs = json_array();
    for (size_t i = 0; i < run->jobs.count; i++) {
        json_t *job = json_pack("{s:o}", "job", report_json_number(i + 1));
        json_t *facts = job_object(run->jobs.items[i], run->jobs.items[i]->outcome, whole);
        json_object_update(job, facts);
        json_decref(facts);
        json_array_append_new(jobs, job);
    }
    report_json_set(object, "jobs", jobs);
    return object;
}

bool report_json_write(const view_t *view, FILE *out)
{
    const run_t *run = view->run;
    bool several_jobs = run->jobs.count > 1, whole = view->detail == DETAIL_ALL;
    json_t *findings = json_array(), *rows = json_array();
    for (size_t i = 0; i < run->findings.count; i++)
        json_array_append_new(findings, report_json_finding(&run->findings.items[i], several_jobs));
    for (size_t i = 0; i < run->jobs.count; i++)
        report_json_profile_rows(rows, &run->jobs.items[i]->summary, several_jobs ? i + 1 : 0,
                                 whole);

    json_t *document =
        json_pack("{s:i, s:o, s:o, s:[], s:o}", "format", REPORT_FORMAT, "run",
                  run_object(run, whole), "findings", findings, "stacks", "profile", rows);
    for (size_t i = 0; i < run->jobs.count; i++)
        for (const method_t *const *method = methods_all(); *method != NULL; method++)
            if ((*method)->json != NULL)
                (*method)->json(summary_peek(&run->jobs.items[i]->summary, *method), document,
                                several_jobs ? i + 1 : 0);
    bool written = json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0;
    json_decref(document);
    return written && fputc('\n', out) != EOF;
}
