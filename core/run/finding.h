/* The core's own side of modules' findings. */
#ifndef CORE_FINDING_H
#define CORE_FINDING_H

#include <strata/record.h>

/* Writes the section that says how often each was repeated. Safe in a signal handler. */
void findings_write_repeats(strata_record_t *record);

#endif
