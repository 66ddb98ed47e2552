/* Shows the progress of long work on a terminal, in one line that is wiped at the end. */
#ifndef TOOL_REPORT_BASE_METER_H
#define TOOL_REPORT_BASE_METER_H

#include <strata/base.h>

typedef struct meter {
    bool enabled;
    uint64_t due_ms;
    int width; /* of the line that is showing */
} meter_t;

/* Nothing shows in the first second. */
meter_t meter_start(bool enabled);

/* Whether stderr is a terminal that this process may draw on. */
bool meter_has_terminal(void);

/* "strata: WHAT: 40% (2 of 5)" */
void meter_show(meter_t *meter, const char *what, size_t done, size_t total);
void meter_end(meter_t *meter);

#endif
