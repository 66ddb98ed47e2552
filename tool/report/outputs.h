/* The formats in which a report can be written, and the files that they go to. */
#ifndef TOOL_REPORT_OUTPUTS_H
#define TOOL_REPORT_OUTPUTS_H

#include "tool/report/writers/view.h"

#define OUTPUTS_STDOUT "-"

enum {
    OUTPUTS_MOST = 16
};

/* All zero asks for the text alone. */
typedef struct outputs {
    const char *paths[OUTPUTS_MOST]; /* for each format, or NULL */
} outputs_t;

/* The name of each format, which is also its flag; NULL after the last. */
const char *outputs_format(size_t index);

/* Returns NULL, or a format that has been sent to that path already, or this one if it has a path.
 */
const char *outputs_add(outputs_t *outputs, const char *format, const char *path);

bool outputs_have(const outputs_t *outputs, const char *format);

/* Writes them all, and with `text` that too if stdout is free. False, after a message, if one
 * failed. */
bool outputs_write(const outputs_t *outputs, const view_t *view, bool text);

#endif
