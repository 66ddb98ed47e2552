/* Finds the call sites of a run among those of another, which may be of another build. */
#ifndef TOOL_REPORT_METHODS_GROWTH_PAIRING_H
#define TOOL_REPORT_METHODS_GROWTH_PAIRING_H

#include "tool/report/analyses/profile.h"

typedef struct pairing {
    const tally_t *then; /* or NULL */
    const tally_t *now;  /* or NULL */
    bool guessed;
} pairing_t;

/* Each site of both maps is in one pair. The caller frees them. */
pairing_t *pair_sites(const map_t *then, const map_t *now, size_t *count);

#endif
