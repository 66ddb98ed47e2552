/* The report for people. */
#ifndef TOOL_REPORT_WRITERS_TEXT_REPORT_H
#define TOOL_REPORT_WRITERS_TEXT_REPORT_H

#include "tool/report/run/run.h"
#include "tool/report/writers/page.h"

void report_text_write(const run_t *run, detail_t detail, FILE *out);

/* The profile's part of one job. */
void report_text_profile(page_t *page, const profile_t *profile);

#endif
