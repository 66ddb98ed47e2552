/* `strata merge`: reduces a run's node files to DIR/summary, on the processes of an MPI job. */
#include "config/names.h"
#include "record/directory.h"
#include "tool/merge/share.h"
#include "tool/merge/tree.h"
#include "tool/report/base/heap.h"
#include "tool/report/run/digest.h"
#include "tool/report/run/summary_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char merge_help[] =
    "Usage: strata merge DIR [--symbols FOLDER]... [--mpi mpich|openmpi] [--ended] [--progress]\n"
    "Reduces the run in DIR to DIR/summary, which is enough alone for `strata report`.\n"
    "Under a launcher, the processes share the node files that they see and merge them in a tree.\n"
    "For a run on node-local disks, start one on each node: the summary is then on rank 0's.\n"
    "\n"
    "  --symbols FOLDER  also look here for binaries that have moved, and for debug files\n"
    "  --mpi FAMILY      the MPI to use, if the launcher does not tell\n"
    "  --ended           the job has ended: do not wait for killed ranks' records to go stale\n"
    "  --progress        show progress even if there is no terminal to be seen\n"
    "  -h, --help        this text\n"
    "\n"
    "Exit status: 0 if the summary was written, whatever the run's findings; else 2.\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 64 strata merge run1\n"
    "  srun --ntasks-per-node=1 strata merge /local/run1\n"
    "  strata report run1\n";

typedef struct options {
    const char *directory;
    config_names_t folders;
    const char *mpi;
    tree_options_t tree;
} options_t;

static options_t parse(const cli_t *cli)
{
    static const struct option flags[] = {{"symbols", required_argument, NULL, 's'},
                                          {"mpi", required_argument, NULL, 'm'},
                                          {"ended", no_argument, NULL, 'e'},
                                          {"progress", no_argument, NULL, 'p'},
                                          {0}};
    options_t options = {0};
    for (int flag; (flag = cli_next_flag(cli, flags, false)) != CLI_DONE;) {
        if (flag == 's')
            config_names_add(cli->arena, &options.folders, optarg);
        if (flag == 'm')
            options.mpi = cli_mpi_family(cli, optarg);
        options.tree.progress |= flag == 'p';
        options.tree.ended |= flag == 'e';
    }
    options.directory = cli_operand(cli);
    if (options.directory == NULL)
        cli_fail_usage(cli, "name a run directory");
    return options;
}

/* Ranks pass each other addresses, which become lines only as the run concludes. The summary
 * should have those too. */
static void look_up_shared_places(run_t *run)
{
    for (size_t i = 0; i < run->jobs.count; i++) {
        if (run->jobs.items[i]->summary.events.shared.binaries.count > 0) {
            run_conclude(run);
            return;
        }
    }
}

static void tell_result(const run_t *run, const crew_t *crew, int steps, size_t kept,
                        const char *damage)
{
    const page_t page = {.pool = run->pool};
    uint64_t present = 0, size = 0;
    for (size_t i = 0; i < run->jobs.count; i++) {
        present += ranks_size(&run->jobs.items[i]->summary.world.present);
        size += world_size(&run->jobs.items[i]->summary.world);
    }
    fprintf(stderr, "strata: merged %s with %s into %s/" SUMMARY_FILE,
            page_counted(&page, run->files.entries.count, "node file"),
            page_counted(&page, present, "rank"), run->directory);
    if (crew->size > 1)
        fprintf(stderr, ", on %d processes in %s", crew->size,
                page_counted(&page, (uint64_t)steps, "step"));
    fputc('\n', stderr);
    if (kept > 0)
        fprintf(
            stderr,
            "strata: note: no process sees %s of the earlier summary in full, so that was kept and "
            "only new files were added\n",
            page_counted(&page, kept, "file"));
    if (damage[0] != '\0')
        fprintf(stderr, "strata: warning: %s\n", damage);
    if (present < size)
        fprintf(stderr,
                "strata: warning: there is no record of %s; on node-local disks, the merge needs a "
                "process on every node\n",
                page_counted(&page, size - present, "rank"));
    if (run_is_live(run))
        fputs("strata: warning: the job is still running; merge again when it has ended\n", stderr);
}

static bool explain_nothing(run_t *run)
{
    if (run->damaged_count > 0 || run->bad_summary.name != NULL)
        fprintf(stderr, "strata: error: %s holds no usable record: %s\n", run->directory,
                run->damaged_count > 0 ? run_describe_damage(run)
                                       : run_describe_file(run, &run->bad_summary));
    else if (run->error != 0)
        fprintf(stderr, "strata: error: cannot read the run directory %s: %s\n", run->directory,
                strerror(run->error));
    else
        fprintf(stderr,
                "strata: error: %s holds no run: expected files named " RECORD_NODE_PREFIX
                "*" RECORD_SUFFIX "\n",
                run->directory);
    return false;
}

/* It may be all that is left of some nodes, and another release may be able to read it. */
static void set_aside_earlier_summary(const run_t *run)
{
    char *path = heap_format("%s/" SUMMARY_FILE, run->path), *aside = heap_format("%s.old", path);
    if (run->bad_summary.damage.error != EISDIR && rename(path, aside) == 0)
        fprintf(stderr, "strata: note: the earlier %s; it is kept as %s/" SUMMARY_FILE ".old\n",
                run_describe_file(run, &run->bad_summary), run->directory);
    free(aside);
    free(path);
}

static bool save(run_t *run, const crew_t *crew, int steps, size_t kept)
{
    if (steps < 0) {
        fputs("strata: error: the processes of the merge do not understand each other\n"
              "strata: hint: all nodes must run the same release of Strata\n",
              stderr);
        return false;
    }
    if (run->jobs.count == 0)
        return explain_nothing(run);
    archive_t archive = archive_to_write(run->symbols);
    digest_write_run(&archive, run);
    run_settle(run);
    const char *damage = run_describe_damage(run);
    if (run->bad_summary.name != NULL)
        set_aside_earlier_summary(run);
    look_up_shared_places(run);
    digest_write_symbols(&archive);

    char path[PATH_MAX];
    int error = run->error != 0 ? run_directory_create(run->path, path) : 0;
    error = error != 0 ? error
                       : summary_file_write(run->path, SUMMARY_FILE, archive.bytes, archive.size);
    archive_free(&archive);
    if (error != 0)
        fprintf(stderr, "strata: error: cannot write %s/" SUMMARY_FILE ": %s\n", run->directory,
                strerror(error));
    else
        tell_result(run, crew, steps, kept, damage);
    return error == 0;
}

int merge_command(const cli_t *cli)
{
    options_t options = parse(cli);
    options.tree.progress |= crew_has_terminal();
    crew_t crew = crew_join(cli, options.mpi);
    run_t run = run_begin(&(run_request_t){.directory = options.directory,
                                           .with_maps = true,
                                           .symbol_folders = options.folders.items,
                                           .symbol_folder_count = options.folders.count});
    inventory_t seen = {0};
    size_t kept, total;
    run.error = inventory_list(&seen, run.path);
    inventory_t own = share_files(&crew, &run, &seen, &kept);
    if (crew.rank == 0)
        run_recall_lines(&run);
    int steps = tree_reduce(&crew, &run, &own, options.tree);
    uint64_t saved = crew.rank == 0 && save(&run, &crew, steps, kept);
    inventory_free(&own);
    inventory_free(&seen);
    run_free(&run);

    /* The others sleep here, where MPI_Finalize would have them spin. Only rank 0 fails, so that a
     * launcher does not end it before its message is out. */
    free(crew_gather(&crew, &saved, 1, &total));
    crew_leave(&crew);
    return saved || crew.rank > 0 ? EXIT_SUCCESS : CLI_EXIT_USAGE;
}
