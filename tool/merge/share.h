/* Decides which process of a merge reads which node file. */
#ifndef TOOL_MERGE_SHARE_H
#define TOOL_MERGE_SHARE_H

#include "tool/merge/crew.h"
#include "tool/report/run/run.h"

/* All processes call it, each with the files that it sees. Returns this one's, stamped. Rank 0's
 * run takes in an earlier summary that has files which nobody sees now; `kept` counts those, and
 * the summary's files are then nobody's. */
inventory_t share_files(const crew_t *crew, run_t *run, const inventory_t *seen, size_t *kept);

#endif
