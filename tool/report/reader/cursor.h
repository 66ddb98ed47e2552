/* Decodes what record/writer.h encodes, from bytes that may hold anything. */
#ifndef TOOL_REPORT_READER_CURSOR_H
#define TOOL_REPORT_READER_CURSOR_H

#include "tool/report/base/pool.h"

#include <strata/record.h>

/* Reading past the end sets `failed` and gives zeros, so one check after a row is enough. */
typedef struct cursor {
    const unsigned char *at;
    size_t left;
    bool failed;
} cursor_t;

typedef struct section {
    cursor_t name;
    uint64_t version;
    uint64_t layer;
    uint64_t common; /* the key of the record that comes before `body`, or 0 */
    cursor_t body;
} section_t;

uint64_t cursor_long_number(cursor_t *cursor);

static inline uint64_t cursor_number(cursor_t *cursor)
{
    if (cursor->left == 0 || *cursor->at >= 0x80)
        return cursor_long_number(cursor);
    cursor->left--;
    return *cursor->at++;
}

uint64_t cursor_little_endian(cursor_t *cursor, size_t size);
strata_location_t cursor_location(cursor_t *cursor);

/* A string as it was written, and one made safe to show. */
cursor_t cursor_bytes(cursor_t *cursor);
const char *cursor_text(cursor_t *cursor, pool_t *pool);

/* These move past the next section of a payload, or the next with this name. False if there is
 * none. */
bool cursor_next_section(cursor_t *payload, section_t *section);
bool cursor_section(cursor_t *payload, const char *name, section_t *section);

#endif
