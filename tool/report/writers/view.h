/* What a writer is asked to show. */
#ifndef TOOL_REPORT_WRITERS_VIEW_H
#define TOOL_REPORT_WRITERS_VIEW_H

#include "tool/report/run/run.h"

typedef struct view {
    const run_t *run; /* which has a job */
    detail_t detail;
    bool profile; /* the whole of it, whatever the detail */
    bool ending;  /* the job is about to be ended, so no debugger can reach it */
    const char *const *source_folders;
    size_t source_folder_count;
} view_t;

#endif
