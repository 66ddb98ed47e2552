/* Turns a run directory into a report. docs/report.md describes what it says. */
#ifndef TOOL_REPORT_REPORT_H
#define TOOL_REPORT_REPORT_H

#include <stdbool.h>

/* Exit statuses. */
enum {
    REPORT_CLEAN = 0,
    REPORT_FOUND = 1,
    REPORT_NONE = 2,
};

/* The findings that make a status REPORT_FOUND. */
typedef enum fail_on {
    FAIL_NEVER,
    FAIL_ON_ERROR,
    FAIL_ON_WARNING, /* and on an error */
} fail_on_t;

struct cli;

/* Reads the argument of --fail-on, or exits. */
fail_on_t report_fail_on(const struct cli *cli, const char *level);

/* `strata report`; argv[0] is "report". Returns its exit status. */
int report_command(int argc, char **argv);

/* Prints a short report on stderr, for a job whose launcher has ended with `wait_status`. If the
 * job is hung and `hang_told`, it does not say so again. Returns the report's exit status. */
int report_after_run(const char *directory, int wait_status, bool hang_told, fail_on_t fail_on);

/* Writes the JSON report to stdout if `json`, and the pictures to `dot` unless that is NULL. */
bool report_export(const char *directory, bool json, const char *dot);

/* Whether a process that records in the directory is still running. Prints nothing. */
bool report_run_is_live(const char *directory);

#endif
