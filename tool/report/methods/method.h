/* A method is one analysis with its part of each report. The folder methods/NAME defines
 * `const method_t method_NAME`, and the build finds it.
 *
 * Its state is made for each node and then merged, in any order and grouping, so it should grow
 * with the number of classes of ranks and not with the ranks. */
#ifndef TOOL_REPORT_METHODS_METHOD_H
#define TOOL_REPORT_METHODS_METHOD_H

#include "tool/report/analyses/summary.h"
#include "tool/report/archive/archive.h"
#include "tool/report/writers/dot.h"
#include "tool/report/writers/page.h"

#include <jansson.h>

/* A run that is known to be good. Places and strings that are equal in two runs are one pointer. */
typedef struct baseline {
    const char *directory;
    const summary_t *summary; /* of its latest launched job, concluded */
    outcome_t outcome;
} baseline_t;

/* What is the same for all steps of one report. */
typedef struct study {
    pool_t *pool;
    const baseline_t *baselines;
    size_t baseline_count;
    bool of_baseline; /* the run is itself one, and its findings will not be shown */
    bool with_maps;   /* false if neither a page nor a summary will be written */
    const char *const *settings;
    size_t setting_count;
} study_t;

/* The value of the last `--set NAME=VALUE`, or NULL. */
const char *study_setting(const study_t *study, const char *name);

/* The last step, on a whole job. */
typedef struct conclusion {
    const study_t *study;
    summary_t *summary;
    findings_t *findings; /* of this job so far, which a method may refine */
    outcome_t outcome;
} conclusion_t;

/* An option that `strata report --set` takes. */
typedef struct method_setting {
    const char *name;    /* "model.clusters" */
    const char *expects; /* "a whole number from 1" */
    bool (*accepts)(const char *value);
} method_setting_t;

/* Members after `size` are optional. */
typedef struct method {
    const char *name;
    int order;                        /* lower ones conclude first, and come first in reports */
    size_t size;                      /* of the state, which starts as zeros */
    const method_setting_t *settings; /* ended by one with no name */

    /* `summary` holds the state, and takes gaps and coverage. */
    void (*add_process)(void *state, const process_t *process, summary_t *summary,
                        const study_t *study);
    void (*add_event)(void *state, const payload_t *event, event_source_t source,
                      summary_t *summary, const study_t *study);
    void (*merge)(void *into, const void *from);

    /* Writes or reads a state that has not concluded; a method that merges needs it. What is read
     * must merge and conclude as the original would have. Summaries outlive releases, so a change
     * raises `archive_version`, and the function goes on reading the earlier ones. */
    void (*archive)(archive_t *archive, void *state);
    unsigned archive_version; /* from 0 */

    void (*conclude)(void *state, conclusion_t *conclusion);
    void (*free)(void *state);

    /* All three write nothing if the job has nothing for the method. `json` adds to the document;
     * `job` is the number that its entries bear, or 0 if the run has only one. */
    void (*text)(const void *state, page_t *page);
    void (*json)(const void *state, json_t *document, size_t job);
    void (*dot)(const void *state, dot_t *dot);
} method_t;

/* In their order, ended by NULL. */
const method_t *const *methods_all(void);

/* The method's state in a summary. The second gives NULL if it has none yet; a concluded summary
 * has all. */
void *summary_state(summary_t *summary, const method_t *method);
const void *summary_peek(const summary_t *summary, const method_t *method);

/* The array that the document has under this key, which is added if need be. */
json_t *method_json_array(json_t *document, const char *key);

#endif
