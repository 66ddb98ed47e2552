/* The report for people. */
#ifndef TOOL_REPORT_WRITERS_TEXT_REPORT_H
#define TOOL_REPORT_WRITERS_TEXT_REPORT_H

#include "tool/report/writers/view.h"

bool report_text_write(const view_t *view, FILE *out);

/* Its parts. The last two are of one job: its time in MPI, and its tables. */
void report_text_findings(page_t *page, const view_t *view);
void report_text_shares(const page_t *page, const job_t *job);
void report_text_profile(page_t *page, const job_t *job, bool whole);

#endif
