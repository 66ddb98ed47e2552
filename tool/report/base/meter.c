/* Draws with carriage returns and spaces only, which also pass through an MPI launcher. */
#include "tool/report/base/meter.h"

#include <stdio.h>
#include <strata/clock.h>
#include <unistd.h>

enum {
    QUIET_MS = 1000,
    STEP_MS = 200,
};

meter_t meter_start(bool enabled)
{
    return (meter_t){.enabled = enabled, .due_ms = strata_now_ms() + QUIET_MS};
}

bool meter_has_terminal(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return isatty(STDERR_FILENO) && (foreground < 0 || foreground == getpgrp());
}

void meter_show(meter_t *meter, const char *what, size_t done, size_t total)
{
    if (!meter->enabled || total == 0 || strata_now_ms() < meter->due_ms)
        return;
    char line[80];
    snprintf(line, sizeof(line), "strata: %s: %zu%% (%zu of %zu)", what, 100 * done / total, done,
             total);
    meter->width = fprintf(stderr, "\r%-*s", meter->width, line) - 1;
    meter->due_ms = strata_now_ms() + STEP_MS;
}

void meter_end(meter_t *meter)
{
    if (meter->width > 0)
        fprintf(stderr, "\r%*s\r", meter->width, "");
    meter->width = 0;
}
