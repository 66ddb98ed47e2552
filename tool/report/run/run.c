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

static void read_directory(run_t *run, const char *directory, liveness_signs_t signs)
{
    run->directory = pool_text(run->pool, directory);

    /* Hosts in their natural order mostly hold ascending ranks, which merge fastest. */
    struct dirent **entries;
    int count = scandir(directory, &entries, is_node_file, versionsort);
    if (count < 0) {
        run->error = errno;
        return;
    }
    run->file_count = (size_t)count;
    liveness_t liveness = {.signs = signs, .this_node = launch_node()};
    for (int i = 0; i < count; i++) {
        char *path = heap_format("%s/%s", directory, entries[i]->d_name);
        run_add_node(run, path, pool_text(run->pool, entries[i]->d_name), liveness);
        free(path);
        free(entries[i]);
    }
    free(entries);
    run_conclude(run);
}

static void read_baselines(run_t *run, const run_request_t *request)
{
    baseline_t *usable = NULL;
    size_t usable_count = 0;
    for (size_t i = 0; i < request->baseline_count; i++) {
        run_t baseline = {.pool = run->pool, .symbols = run->symbols, .study = run->study};
        baseline.study.of_baseline = true;
        read_directory(&baseline, request->baselines[i], LIVENESS_ANY);
        HEAP_PUSH(run->baselines, run->baseline_count) = baseline;
        if (baseline.jobs.count == 0)
            continue;
        const job_t *job = baseline.jobs.items[jobs_latest_launched(&baseline.jobs)];
        HEAP_PUSH(usable, usable_count) =
            (baseline_t){baseline.directory, &job->summary, job->outcome};
    }
    run->study.baselines = usable;
    run->study.baseline_count = usable_count;
}

run_t run_read(const run_request_t *request)
{
    run_t run = {.pool = heap_zeroed(sizeof(pool_t))};
    run.study = (study_t){
        .pool = run.pool, .settings = request->settings, .setting_count = request->setting_count};
    if (!request->without_symbols)
        run.symbols =
            symbols_create(run.pool, request->symbol_folders, request->symbol_folder_count);
    read_baselines(&run, request);
    read_directory(&run, request->directory, request->signs);
    return run;
}

static void free_results(run_t *run)
{
    free(run->notes);
    findings_free(&run->findings);
    jobs_free(&run->jobs);
    free(run->damaged);
}

void run_free(run_t *run)
{
    free_results(run);
    for (size_t i = 0; i < run->baseline_count; i++)
        free_results(&run->baselines[i]);
    free(run->baselines);
    free((void *)run->study.baselines);
    if (run->symbols != NULL)
        symbols_free(run->symbols);
    pool_free(run->pool);
    free(run->pool);
}
