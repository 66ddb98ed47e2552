/* What the analyses conclude, and the writers show first. */
#ifndef TOOL_REPORT_ANALYSES_FINDING_H
#define TOOL_REPORT_ANALYSES_FINDING_H

#include "tool/report/archive/archive.h"

#include <strata/record.h>

/* Findings are listed in this order: errors first, and a cause before what it causes. */
typedef enum precedence {
    PRECEDENCE_MODULE_ERROR,
    PRECEDENCE_CRASH,
    PRECEDENCE_HANG,
    PRECEDENCE_EARLY_EXIT,
    PRECEDENCE_KILL,
    PRECEDENCE_DAMAGE,
    PRECEDENCE_INFERENCE, /* a method's warning */
    PRECEDENCE_MODULE_WARNING,
    PRECEDENCE_GAP,
} precedence_t;

static inline precedence_t finding_module_precedence(strata_severity_t severity)
{
    return severity == STRATA_ERROR ? PRECEDENCE_MODULE_ERROR : PRECEDENCE_MODULE_WARNING;
}

/* What a call waits for. Its strings are NULL where none applies. */
typedef struct awaited {
    const char *phrase; /* all of it, to follow the call's name */
    const char *peers;  /* as ranges, or "any" */
    const char *communicator;
    bool has_tag;
    int64_t tag; /* negative for any */
} awaited_t;

/* Another call that has a part in a finding. */
typedef struct related {
    ranks_t ranks;
    const char *call;
    const place_t *where;
    strata_shared_location_t shared; /* stands for `where` until all ranks have been read */
    awaited_t awaited;
} related_t;

/* A key that a module has added. */
typedef struct fact {
    const char *name;
    const char *text; /* NULL if it is a number */
    int64_t number;
} fact_t;

/* It owns its ranks and arrays. Strings are the pool's, and NULL where none applies. */
typedef struct finding {
    const char *kind;
    strata_severity_t severity;
    strata_blame_t blame;
    precedence_t precedence;
    uint64_t order; /* among those of equal precedence */
    size_t job;     /* from 1, or 0 if it is about the whole directory */
    ranks_t ranks;
    uint64_t count; /* of repeats, or 0 if they are not counted */
    const char *message;
    const char *call;
    const place_t *where;
    const char *signal;
    bool has_code;
    int code;
    const char **files;
    size_t file_count;
    related_t *related;
    size_t related_count;
    fact_t *facts;
    size_t fact_count;
} finding_t;

finding_t finding_copy(const finding_t *finding);
void finding_free(finding_t *finding);

/* NULL if it has none of that name. */
const fact_t *finding_fact(const finding_t *finding, const char *name);

/* The fields that a module's finding has before the run is concluded. */
void finding_archive(archive_t *archive, finding_t *finding);

typedef struct findings {
    finding_t *items;
    size_t count;
} findings_t;

/* Adds a finding with a copy of `ranks`. The result is valid until the next is added. */
finding_t *findings_add(findings_t *findings, finding_t finding, const ranks_t *ranks);

/* The same, for a warning of the kind `incomplete`. */
finding_t *findings_add_incomplete(findings_t *findings, precedence_t precedence,
                                   const ranks_t *ranks, const char *message);

/* Frees one, and moves those after it up. */
void findings_remove(findings_t *findings, size_t index);

void findings_sort(findings_t *findings);
bool findings_have_error(const findings_t *findings);
void findings_free(findings_t *findings);

const char *finding_severity_name(const finding_t *finding);
const char *finding_blame_name(const finding_t *finding);

#endif
