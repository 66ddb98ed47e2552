/* Turns a run directory into a report. docs/report.md describes what it says. */
#ifndef TOOL_REPORT_REPORT_H
#define TOOL_REPORT_REPORT_H

#include <stdbool.h>

/* `strata report`; argv[0] is "report". Returns 0 with no error finding, 1 with one, and 2 if
 * there is no report. */
int report_command(int argc, char **argv);

/* Prints a short report on stderr, for a job whose launcher has ended with `wait_status`. If the
 * job is hung and `hang_told`, it does not say so again. */
void report_after_run(const char *directory, int wait_status, bool hang_told);

/* Writes the JSON report to stdout if `json`, and the pictures to `dot` unless that is NULL. */
bool report_export(const char *directory, bool json, const char *dot);

/* Whether a process that records in the directory is still running. Prints nothing. */
bool report_run_is_live(const char *directory);

#endif
