/* What each kind of finding means, and what is commonly done about it. */
#ifndef TOOL_REPORT_WRITERS_KINDS_H
#define TOOL_REPORT_WRITERS_KINDS_H

#include "tool/report/analyses/finding.h"

typedef struct kind {
    const char *name;
    const char *meaning; /* a sentence */
    const char *remedy;  /* a clause */
} kind_t;

/* A kind that another's module has made up gets general words. */
kind_t kind_named(const char *name);

/* The kind's remedy, or a closer one for the finding's rule or cause. */
const char *kind_remedy(const finding_t *finding);

#endif
