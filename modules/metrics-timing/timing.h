/* What the generated wrappers of `metrics-timing` call. */
#ifndef METRICS_TIMING_H
#define METRICS_TIMING_H

#include "modules/metrics.h"

/* Two readings, in nanoseconds. */
typedef struct timing {
    uint64_t clock;
    uint64_t excluded; /* the thread's time below the pair's second instance */
} timing_t;

timing_t timing_begin(void);
void timing_end(size_t function, timing_t begun);

#endif
