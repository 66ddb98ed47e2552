/* Says why a directory gives no report. */
#ifndef TOOL_REPORT_REFUSAL_H
#define TOOL_REPORT_REFUSAL_H

#include "tool/report/run/run.h"

/* Prints on stderr what was expected and what was found. False, with nothing printed, if the run
 * has a job. */
bool refusal_explain(const run_t *run);

#endif
