/* Turns a run directory into a report. docs/report.md describes what it says. */
#ifndef TOOL_REPORT_REPORT_H
#define TOOL_REPORT_REPORT_H

#include <stdbool.h>

/* `strata report`; argv[0] is "report". Returns 0 with no error finding, 1 with one, and 2 if
 * there is no report. */
int report_command(int argc, char **argv);

/* Prints a short report on stderr, for a job whose launcher has ended with `wait_status`. */
void report_after_run(const char *directory, int wait_status);

/* Whether a process that records in the directory is still running. Prints nothing. */
bool report_run_is_live(const char *directory);

#endif
