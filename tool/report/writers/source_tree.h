/* Names source files from the root of their tree, as a code review does. */
#ifndef TOOL_REPORT_WRITERS_SOURCE_TREE_H
#define TOOL_REPORT_WRITERS_SOURCE_TREE_H

#include "tool/report/writers/view.h"

/* Both give absolute paths with no "." or "..", for the caller to free. The root ends in a slash,
 * and is that of the first finding with a line. The place must have a file. */
char *source_tree_root(const view_t *view);
char *source_tree_path(const view_t *view, const place_t *place);

#endif
