/* The report's pictures, for Graphviz. */
#ifndef TOOL_REPORT_WRITERS_DOT_REPORT_H
#define TOOL_REPORT_WRITERS_DOT_REPORT_H

#include "tool/report/writers/view.h"

/* Warns on stderr if there is nothing to draw. */
bool report_dot_write(const view_t *view, FILE *out);

#endif
