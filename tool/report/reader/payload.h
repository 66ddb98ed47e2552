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
    commons_t *commons;
    object_t *objects; /* one array for all payloads of the file that have the same */
    size_t object_count;
    bool lacks_common; /* a section refers to a record that is not in the file */
} payload_t;

/* False, with nothing to close, if the frame does not hold what its header says. */
bool payload_open(payload_t *payload, const frame_t *frame, symbols_t *symbols);
void payload_close(payload_t *payload);

/* For cursor_section. */
cursor_t payload_sections(const payload_t *payload);

/* What is made of the start of a section: the part before the writer's strata_record_common. */
typedef struct common_kind {
    size_t size; /* it begins as zeros */
    /* Leaves the cursor after that part, or failed. The bytes last as long as the result. */
    void (*decode)(void *common, cursor_t *bytes, const payload_t *payload, void *context);
    void (*free)(void *common); /* optional */
} common_kind_t;

/* Decodes the start of a section, once for all payloads of the file that have the same start and
 * the same objects. The section's body is left at the rest, or failed. The result lasts while the
 * payload is open; it is NULL if the common record is lost. */
void *payload_common(const payload_t *payload, section_t *section, const common_kind_t *kind,
                     void *context);

/* NULL if the location is unknown. `call` is the MPI function that was called there, or "". */
const place_t *payload_place(const payload_t *payload, strata_location_t location,
                             const char *call);

#endif
