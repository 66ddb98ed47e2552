/* A frame's content, with the table of binaries that gives its locations a meaning. */
#ifndef TOOL_REPORT_READER_PAYLOAD_H
#define TOOL_REPORT_READER_PAYLOAD_H

#include "tool/report/reader/cursor.h"
#include "tool/report/reader/node_file.h"
#include "tool/report/symbols/symbols.h"

typedef struct payload {
    unsigned char *bytes;
    size_t size;
    symbols_t *symbols;
    object_t *objects;
    size_t object_count;
} payload_t;

/* False, with nothing to close, if the frame does not hold what its header says. */
bool payload_open(payload_t *payload, const frame_t *frame, symbols_t *symbols);
void payload_close(payload_t *payload);

/* For cursor_section. */
cursor_t payload_sections(const payload_t *payload);

/* NULL if the location is unknown. `call` is the MPI function that was called there, or "". */
const place_t *payload_place(const payload_t *payload, strata_location_t location,
                             const char *call);

#endif
