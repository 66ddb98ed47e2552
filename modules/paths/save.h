/* Writes the section "paths", which docs/paths.md describes. */
#ifndef PATHS_SAVE_H
#define PATHS_SAVE_H

#include <strata/record.h>

void paths_save(strata_record_t *record);

#endif
