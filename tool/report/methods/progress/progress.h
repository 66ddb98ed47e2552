/* Progress dependence: which ranks must move before others can, judged by the state graph. */
#ifndef TOOL_REPORT_METHODS_PROGRESS_PROGRESS_H
#define TOOL_REPORT_METHODS_PROGRESS_PROGRESS_H

#include "tool/report/methods/method.h"

extern const method_t method_progress;

/* Those of `among` that no other of them is behind; all of them if nothing tells them apart. The
 * caller frees the set. `reason` gets a clause such as "it has made 6 calls of MPI_Bcast at
 * main.c:40 in main, where ranks 0-2 have made 7", or NULL. Valid once the method has concluded. */
ranks_t progress_least(const summary_t *summary, const ranks_t *among, const char **reason,
                       pool_t *pool);

#endif
