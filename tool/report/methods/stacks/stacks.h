/* The merged stacks alone, for `strata stacks`. */
#ifndef TOOL_REPORT_METHODS_STACKS_STACKS_H
#define TOOL_REPORT_METHODS_STACKS_STACKS_H

#include "tool/report/analyses/summary.h"
#include "tool/report/writers/page.h"

/* Prints the tree of a job's latest samples, whole if the page has DETAIL_ALL, and then also the
 * tree over time. False, with nothing printed, if there is no sample. */
bool stacks_print(const summary_t *summary, page_t *page);

#endif
