/* Words for commands that the user may paste into a shell. Both give strings of the pool. */
#ifndef TOOL_REPORT_WRITERS_SHELL_H
#define TOOL_REPORT_WRITERS_SHELL_H

#include "tool/report/base/pool.h"

/* One word that stands for exactly these bytes. */
const char *shell_word(const char *text, pool_t *pool);

/* The same for a path, which is never taken for a flag. */
const char *shell_path(const char *path, pool_t *pool);

#endif
