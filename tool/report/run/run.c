/* Reads a run directory one node at a time. */
#include "tool/report/run/run.h"

#include "record/launch.h"
#include "tool/report/base/heap.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

static int is_node_file(const struct dirent *entry)
{
    return fnmatch(RECORD_NODE_PREFIX "*" RECORD_SUFFIX, entry->d_name, 0) == 0;
}

run_t run_read(const run_request_t *request)
{
    run_t run = {.pool = heap_zeroed(sizeof(pool_t))};
    run.directory = pool_text(run.pool, request->directory);
    if (!request->without_symbols)
        run.symbols =
            symbols_create(run.pool, request->symbol_folders, request->symbol_folder_count);

    /* Hosts in their natural order mostly hold ascending ranks, which merge fastest. */
    struct dirent **entries;
    int count = scandir(request->directory, &entries, is_node_file, versionsort);
    if (count < 0) {
        run.error = errno;
        return run;
    }
    run.file_count = (size_t)count;
    liveness_t liveness = {.signs = request->signs, .this_node = launch_node()};
    for (int i = 0; i < count; i++) {
        char *path = heap_format("%s/%s", request->directory, entries[i]->d_name);
        run_add_node(&run, path, pool_text(run.pool, entries[i]->d_name), liveness);
        free(path);
        free(entries[i]);
    }
    free(entries);
    run_conclude(&run);
    return run;
}

void run_free(run_t *run)
{
    free(run->notes);
    findings_free(&run->findings);
    jobs_free(&run->jobs);
    free(run->damaged);
    if (run->symbols != NULL)
        symbols_free(run->symbols);
    pool_free(run->pool);
    free(run->pool);
}
