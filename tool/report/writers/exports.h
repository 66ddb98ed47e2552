/* The report in the formats of other tools. Each gives false if it could not be written. */
#ifndef TOOL_REPORT_WRITERS_EXPORTS_H
#define TOOL_REPORT_WRITERS_EXPORTS_H

#include "tool/report/writers/view.h"

bool report_csv_write(const view_t *view, FILE *out);
bool report_folded_write(const view_t *view, FILE *out);
bool report_sarif_write(const view_t *view, FILE *out);

#endif
