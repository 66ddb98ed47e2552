/* The binaries whose locations one rank has passed to another, by their keys. */
#ifndef TOOL_REPORT_ANALYSES_SHARED_H
#define TOOL_REPORT_ANALYSES_SHARED_H

#include "tool/report/archive/archive.h"
#include "tool/report/reader/payload.h"

/* All zero is empty. */
typedef struct shared {
    map_t binaries;
    symbols_t *symbols;
} shared_t;

void shared_add(shared_t *shared, const payload_t *event);
void shared_merge(shared_t *into, const shared_t *from);
void shared_archive(archive_t *archive, shared_t *shared);

/* NULL unless it is a known place in the application. `call` is as for symbols_place. */
const place_t *shared_place(shared_t *shared, strata_shared_location_t location, const char *call);

/* The same, also in a library. */
const place_t *shared_any_place(shared_t *shared, strata_shared_location_t location,
                                const char *call);

void shared_free(shared_t *shared);

#endif
