/* The report's pictures, for Graphviz. */
#ifndef TOOL_REPORT_WRITERS_DOT_REPORT_H
#define TOOL_REPORT_WRITERS_DOT_REPORT_H

#include "tool/report/run/run.h"

#include <stdio.h>

/* Returns the number of pictures. */
size_t report_dot_write(const run_t *run, FILE *out);

#endif
