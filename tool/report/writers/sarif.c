/* Writes the findings in SARIF 2.1.0. Numbers in brackets are sections of that standard. */
#include "tool/report/writers/exports.h"

#include "tool/report/base/heap.h"
#include "tool/report/base/uri.h"
#include "tool/report/writers/advice.h"
#include "tool/report/writers/json_report.h"
#include "tool/report/writers/kinds.h"
#include "tool/report/writers/source_tree.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define ROOT_ID "%SRCROOT%"
#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

typedef struct sarif {
    const view_t *view;
    pool_t *pool;
    char *root;
    json_t *rules;
    map_t rule_indexes; /* by kind */
    map_t likenesses;   /* how many results have had each fingerprint */
} sarif_t;

/* Braces would be placeholders (3.11.5), and "](" a link (3.11.6). */
static json_t *message_of(const char *text)
{
    char *escaped = heap_zeroed(2 * strlen(text) + 1), *end = escaped;
    for (const char *at = text; *at != '\0'; at++) {
        *end++ = *at;
        if (*at == '{' || *at == '}')
            *end++ = *at;
        else if (at[0] == ']' && at[1] == '(')
            *end++ = ' ';
    }
    json_t *message = json_pack("{s:s}", "text", escaped);
    free(escaped);
    return message;
}

static const char *sentence_of(const char *clause, pool_t *pool)
{
    bool lower = clause[0] >= 'a' && clause[0] <= 'z';
    return pool_format(pool, "%s%s.", lower ? (char[]){(char)toupper(clause[0]), '\0'} : "",
                       clause + lower);
}

static size_t rule_index(sarif_t *sarif, const finding_t *finding)
{
    bool added;
    size_t *index =
        map_get(&sarif->rule_indexes, finding->kind, strlen(finding->kind), sizeof(*index), &added);
    if (!added)
        return *index;
    kind_t kind = kind_named(finding->kind);
    *index = json_array_size(sarif->rules);
    json_array_append_new(
        sarif->rules,
        json_pack("{s:s, s:o, s:o, s:o, s:{s:s}}", "id", kind.name, "shortDescription",
                  message_of(kind.meaning), "fullDescription", message_of(kind.meaning), "help",
                  message_of(sentence_of(kind.remedy, sarif->pool)), "defaultConfiguration",
                  "level", finding_severity_name(finding)));
    return *index;
}

static json_t *uri_of(const char *scheme, const char *path)
{
    char *encoded = uri_encode(path);
    json_t *uri = json_sprintf("%s%s", scheme, encoded);
    free(encoded);
    return uri;
}

static json_t *artifact_of(const sarif_t *sarif, const place_t *place)
{
    char *path = source_tree_path(sarif->view, place);
    size_t length = strlen(sarif->root);
    json_t *artifact =
        strncmp(path, sarif->root, length) == 0
            ? json_pack("{s:o, s:s}", "uri", uri_of("", path + length), "uriBaseId", ROOT_ID)
            : json_pack("{s:o}", "uri", uri_of("file://", path));
    free(path);
    return artifact;
}

static json_t *location_of(const sarif_t *sarif, const place_t *place)
{
    json_t *location = json_object();
    if (place->file != NULL && place->line > 0)
        report_json_set(location, "physicalLocation",
                        json_pack("{s:o, s:{s:I}}", "artifactLocation", artifact_of(sarif, place),
                                  "region", "startLine", (json_int_t)place->line));
    else if (place->object != NULL)
        report_json_set(location, "physicalLocation",
                        json_pack("{s:{s:o}, s:{s:o}}", "artifactLocation", "uri",
                                  uri_of(place->object[0] == '/' ? "file://" : "", place->object),
                                  "address", "absoluteAddress", report_json_number(place->offset)));
    if (place->function != NULL)
        report_json_set(
            location, "logicalLocations",
            json_pack("[{s:s, s:s}]", "fullyQualifiedName", place->function, "kind", "function"));
    return location;
}

static json_t *related_locations(const sarif_t *sarif, const finding_t *finding)
{
    json_t *locations = NULL;
    for (size_t i = 0; i < finding->related_count; i++) {
        const related_t *related = &finding->related[i];
        if (related->where == NULL)
            continue;
        char *text = heap_format("%s", related->call != NULL ? related->call : "Code");
        if (related->ranks.count > 0)
            heap_append(&text, " on %s", ranks_phrase(&related->ranks, sarif->pool));
        if (related->awaited.phrase != NULL)
            heap_append(&text, " (%s)", related->awaited.phrase);
        json_t *location = location_of(sarif, related->where);
        report_json_set(location, "id", report_json_number(i + 1));
        report_json_set(location, "message", message_of(pool_take(sarif->pool, text)));
        locations = locations != NULL ? locations : json_array();
        json_array_append_new(locations, location);
    }
    return locations;
}

/* Of nothing that differs between runs or after an edit elsewhere: no rank, time, line or folder
 * (appendix B). */
static const char *likeness_of(const finding_t *finding, pool_t *pool)
{
    const place_t place = finding->where != NULL ? *finding->where : (place_t){0};
    const fact_t *rule = finding_fact(finding, "rule");
    const char *const parts[] = {finding->kind, rule != NULL ? rule->text : NULL, finding->call,
                                 place.file != NULL ? basename(place.file) : NULL, place.function};
    uLong sum = 0;
    for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++) {
        const char *part = parts[i] != NULL ? parts[i] : "";
        sum = crc32_z(sum, (const Bytef *)part, strlen(part) + 1);
    }
    return pool_format(pool, "%08lx", sum);
}

static int by_place(const void *left, const void *right)
{
    const finding_t *a = *(const finding_t *const *)left, *b = *(const finding_t *const *)right;
    int order = place_compare(a->where, b->where);
    return order != 0 ? order : ORDER(a, b);
}

/* Results that are alike are numbered in the order of their lines. */
static void add_fingerprints(sarif_t *sarif, json_t *results)
{
    const findings_t *findings = &sarif->view->run->findings;
    const finding_t **sorted = heap_zeroed((findings->count + 1) * sizeof(const finding_t *));
    for (size_t i = 0; i < findings->count; i++)
        sorted[i] = &findings->items[i];
    heap_sort(sorted, findings->count, sizeof(const finding_t *), by_place);
    for (size_t i = 0; i < findings->count; i++) {
        const char *likeness = likeness_of(sorted[i], sarif->pool);
        size_t *count =
            map_get(&sarif->likenesses, likeness, strlen(likeness), sizeof(*count), NULL);
        report_json_set(
            json_array_get(results, (size_t)(sorted[i] - findings->items)), "partialFingerprints",
            json_pack("{s:o}", "strataFinding/v1", json_sprintf("%s:%zu", likeness, ++*count)));
    }
    free(sorted);
}

/* The keys of the JSON report that have no place of their own here. A property bag keeps the name
 * `tags` for a list (3.8.2). */
static json_t *properties_of(const sarif_t *sarif, const finding_t *finding)
{
    static const char *const placed[] = {"kind",    "severity", "message", "where",
                                         "related", "count",    "tags"};
    json_t *properties = report_json_finding(finding, sarif->view->run->jobs.count > 1);
    for (size_t i = 0; i < sizeof(placed) / sizeof(*placed); i++)
        json_object_del(properties, placed[i]);
    return properties;
}

static json_t *result_of(sarif_t *sarif, const finding_t *finding)
{
    pool_t *pool = sarif->pool;
    next_step_t step = advice_for(sarif->view, finding).steps[0];
    const char *text = pool_format(pool, "%s Next: %s%s%s.", sentence_of(finding->message, pool),
                                   step.text, step.command != NULL ? ", with " : "",
                                   step.command != NULL ? step.command : "");
    json_t *result = json_pack("{s:s, s:o, s:s, s:o}", "ruleId", finding->kind, "ruleIndex",
                               report_json_number(rule_index(sarif, finding)), "level",
                               finding_severity_name(finding), "message", message_of(text));
    if (finding->where != NULL)
        report_json_set(result, "locations", json_pack("[o]", location_of(sarif, finding->where)));
    report_json_set(result, "relatedLocations", related_locations(sarif, finding));
    if (finding->count > 0)
        report_json_set(result, "occurrenceCount", report_json_number(finding->count));
    report_json_set(result, "properties", properties_of(sarif, finding));
    return result;
}

static json_t *invocation_of(const run_t *run)
{
    json_t *notes = json_array();
    for (size_t i = 0; i < run->note_count; i++)
        json_array_append_new(
            notes, json_pack("{s:s, s:o}", "level", "note", "message", message_of(run->notes[i])));
    return json_pack("{s:b, s:o}", "executionSuccessful", true, "toolExecutionNotifications",
                     notes);
}

bool report_sarif_write(const view_t *view, FILE *out)
{
    const run_t *run = view->run;
    sarif_t sarif = {
        .view = view, .pool = run->pool, .root = source_tree_root(view), .rules = json_array()};
    json_t *results = json_array();
    for (size_t i = 0; i < run->findings.count; i++)
        json_array_append_new(results, result_of(&sarif, &run->findings.items[i]));
    add_fingerprints(&sarif, results);

    json_t *tool = json_pack("{s:{s:s, s:s, s:o}}", "driver", "name", "Strata", "version",
                             STRATA_VERSION, "rules", sarif.rules);
    json_t *analysis =
        json_pack("{s:o, s:[o], s:{s:{s:o}}, s:s, s:o, s:{s:s}}", "tool", tool, "invocations",
                  invocation_of(run), "originalUriBaseIds", ROOT_ID, "uri",
                  uri_of("file://", sarif.root), "columnKind", "unicodeCodePoints", "results",
                  results, "properties", "outcome", outcome_name(run->outcome));
    json_t *log =
        json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", analysis);
    bool written = json_dumpf(log, out, JSON_INDENT(2)) == 0 && fputc('\n', out) != EOF;
    json_decref(log);
    map_free(&sarif.rule_indexes);
    map_free(&sarif.likenesses);
    free(sarif.root);
    return written;
}
