/* The report as one JSON document. Its keys are a contract: see docs/report.md. */
#ifndef TOOL_REPORT_WRITERS_JSON_REPORT_H
#define TOOL_REPORT_WRITERS_JSON_REPORT_H

#include "tool/report/writers/view.h"

#include <jansson.h>
#include <stdio.h>

/* False if it could not be written. */
bool report_json_write(const view_t *view, FILE *out);

/* For the parts of the document. Numbers above JSON's range become its largest. */
json_t *report_json_number(uint64_t number);
json_t *report_json_seconds(uint64_t ns);
json_t *report_json_finding(const finding_t *finding, bool several_jobs);
json_t *report_json_related(const related_t *related);
json_t *report_json_ranks(const ranks_t *ranks);
json_t *report_json_place(const place_t *place);

/* Sets the key, and takes over the value. Does nothing with a NULL value. */
void report_json_set(json_t *object, const char *key, json_t *value);

/* Appends a job's rows to `rows`. `job` is its number, or 0 to leave that out. Unless `whole`,
 * these two leave out what would grow with every rank of a large job. */
void report_json_profile_rows(json_t *rows, const summary_t *summary, size_t job, bool whole);

/* Adds the totals by call, phase and rank to a job's object. */
void report_json_profile_totals(json_t *object, const profile_t *profile, bool whole);

#endif
