/* Looks at what a directory holds in place of a run, and for the run that the user may mean. */
#include "tool/report/refusal.h"

#include "tool/report/base/heap.h"
#include "tool/report/run/summary_file.h"
#include "tool/report/writers/shell.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define EXPECTED                                                                                   \
    "expected files named " RECORD_NODE_PREFIX "*" RECORD_SUFFIX ", or the file '" SUMMARY_FILE    \
    "' of a merge"

enum {
    ENTRY_LIMIT = 1000 /* that are looked at */
};

typedef struct contents {
    size_t entries;
    char *latest_run; /* among its folders, or NULL */
    time_t latest;
} contents_t;

static bool holds_run(const char *path)
{
    inventory_t files = {0};
    bool found = inventory_list(&files, path) == 0 && files.entries.count > 0;
    inventory_free(&files);
    return found;
}

static contents_t survey(const char *path)
{
    contents_t contents = {0};
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory != NULL && contents.entries < ENTRY_LIMIT &&
                                     (entry = readdir(directory)) != NULL;) {
        if (entry->d_name[0] == '.')
            continue;
        contents.entries++;
        char *inner = heap_format("%s/%s", path, entry->d_name);
        struct stat status;
        if (stat(inner, &status) == 0 && S_ISDIR(status.st_mode) &&
            status.st_mtime >= contents.latest && holds_run(inner)) {
            free(contents.latest_run);
            contents = (contents_t){contents.entries, inner, status.st_mtime};
        } else {
            free(inner);
        }
    }
    if (directory != NULL)
        closedir(directory);
    return contents;
}

static void explain_no_files(const run_t *run)
{
    contents_t contents = survey(run->path);
    if (run->error != 0)
        fprintf(stderr, "strata: error: cannot read the run directory %s: %s\n", run->directory,
                strerror(run->error));
    else
        fprintf(stderr, "strata: error: %s %s: " EXPECTED "\n", run->directory,
                contents.entries > 0 ? "holds no run" : "is empty, and so holds no run");
    if (contents.latest_run != NULL)
        fprintf(stderr, "strata: hint: its latest run is %s\n",
                shell_path(contents.latest_run, run->pool));
    else
        fprintf(stderr,
                "strata: hint: name the directory that 'strata run' made%s: its --out, or "
                "strata-PROGRAM-TIME\n",
                run->error == ENOTDIR ? ", and not a file in it" : "");
    free(contents.latest_run);
}

bool refusal_explain(const run_t *run)
{
    if (run->jobs.count > 0)
        return false;
    if (run->file_count == 0)
        explain_no_files(run);
    else
        fprintf(stderr,
                "strata: error: %s holds no usable record%s%s\n"
                "strata: hint: " EXPECTED ", as Strata wrote them\n",
                run->directory, run->damaged_count > 0 ? ": " : "", run_describe_damage(run));
    return true;
}
