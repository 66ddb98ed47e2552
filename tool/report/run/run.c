/* Reads a run directory one node at a time. */
#include "tool/report/run/run.h"

#include "record/launch.h"
#include "tool/report/base/heap.h"
#include "tool/report/base/meter.h"

#include <stdlib.h>

enum {
    BATCH = 32
};

static void pass_up(run_t *run, size_t level)
{
    jobs_merge(level + 1 < RUN_BATCH_LEVELS ? &run->batches[level + 1] : &run->jobs,
               &run->batches[level]);
}

/* A merge may rewrite every set of ranks, unless the nodes' ranks ascend. To do that for each node
 * would take quadratic time, so nodes are merged in batches, and those in batches again. */
static void count_node(run_t *run)
{
    size_t count = ++run->batched;
    for (size_t level = 0; level < RUN_BATCH_LEVELS && count % BATCH == 0; level++, count /= BATCH)
        pass_up(run, level);
}

void run_flush(run_t *run)
{
    for (size_t level = 0; level < RUN_BATCH_LEVELS; level++)
        pass_up(run, level);
}

bool run_add_file(run_t *run, const node_entry_t *entry, liveness_t liveness)
{
    if (inventory_find(&run->files, entry->name) != NULL)
        return true;
    char *path = heap_format("%s/%s", run->path, entry->name);
    bool added = run_add_node(run, path, pool_text(run->pool, entry->name), liveness);
    if (added) {
        inventory_add(&run->files, entry);
        count_node(run);
    }
    free(path);
    return added;
}

static void read_directory(run_t *run, liveness_signs_t signs, const run_request_t *request)
{
    inventory_t here = {0};
    run->error = inventory_list(&here, run->path);
    if (run->error != 0)
        return;
    meter_t meter = meter_start(!request->quiet && meter_has_terminal());
    /* A summary has its lines already, so other symbols can only help with the files. */
    if (run->symbols != NULL)
        run_add_summary(run, &here, request->symbol_folder_count > 0);
    if (run->symbols != NULL && inventory_beyond(&here, &run->files) > 0)
        run_recall_lines(run);
    liveness_t liveness = {.signs = signs, .this_node = launch_node()};
    for (size_t i = 0; i < here.entries.count; i++) {
        run_add_file(run, inventory_at(&here, i), liveness);
        meter_show(&meter, "reading node files", i + 1, here.entries.count);
    }
    inventory_free(&here);
    run_flush(run);
    run_conclude(run);
    meter_end(&meter);
}

static void read_baselines(run_t *run, const run_request_t *request)
{
    baseline_t *usable = NULL;
    size_t usable_count = 0;
    for (size_t i = 0; i < request->baseline_count; i++) {
        run_t baseline = {.pool = run->pool, .symbols = run->symbols, .study = run->study};
        baseline.study.of_baseline = true;
        baseline.path = request->baselines[i];
        baseline.directory = pool_text(run->pool, baseline.path);
        baseline.mark = mark_read(baseline.path);
        read_directory(&baseline, LIVENESS_ANY, request);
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

run_t run_begin(const run_request_t *request)
{
    run_t run = {.pool = heap_zeroed(sizeof(pool_t)), .path = request->directory};
    run.directory = pool_text(run.pool, run.path);
    run.mark = mark_read(run.path);
    run.study = (study_t){.pool = run.pool,
                          .with_maps = request->with_maps,
                          .settings = request->settings,
                          .setting_count = request->setting_count};
    if (!request->without_symbols)
        run.symbols =
            symbols_create(run.pool, request->symbol_folders, request->symbol_folder_count);
    return run;
}

run_t run_read(const run_request_t *request)
{
    run_t run = run_begin(request);
    read_baselines(&run, request);
    read_directory(&run, request->signs, request);
    return run;
}

bool run_is_live(const run_t *run)
{
    for (size_t i = 0; i < run->jobs.count; i++)
        if (run->jobs.items[i]->summary.ending.fates[FATE_RUNNING].processes > 0)
            return true;
    return false;
}

void damaged_files_free(damaged_file_t *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ranks_free(&files[i].unended);
    free(files);
}

static void free_results(run_t *run)
{
    free(run->notes);
    findings_free(&run->findings);
    jobs_free(&run->jobs);
    damaged_files_free(run->damaged, run->damaged_count);
    inventory_free(&run->files);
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
