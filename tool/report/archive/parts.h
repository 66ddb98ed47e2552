/* Named and versioned parts of an archive. A reader skips those that it does not know. */
#ifndef TOOL_REPORT_ARCHIVE_PARTS_H
#define TOOL_REPORT_ARCHIVE_PARTS_H

#include "tool/report/archive/archive.h"

typedef struct part {
    const char *name;
    unsigned version; /* the latest */
    void (*archive)(archive_t *archive, void *state);
    void *state;
} part_t;

/* A part that the bytes lack stays as it is. One of a later version makes the reading fail, and
 * sets `newer`. */
void archive_parts(archive_t *archive, const part_t *parts, size_t count);

#endif
