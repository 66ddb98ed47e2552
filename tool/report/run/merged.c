/* Decides whether a directory's summary stands in for node files, and reads it if so. */
#include "tool/report/run/digest.h"

#include "tool/report/base/heap.h"
#include "tool/report/run/summary_file.h"

#include <stdlib.h>

static bool is_here(const char *name, const void *here)
{
    return inventory_find(here, name) != NULL;
}

static node_entry_t as_it_is(const node_entry_t *was, const char *directory)
{
    node_entry_t now = *was;
    inventory_stamp(&now, directory);
    return now;
}

static bool was_mended(const damaged_file_t *file, const node_entry_t *was, const char *directory)
{
    char *path = heap_format("%s/%s", directory, file->name);
    bool mended =
        as_it_is(was, directory).size == was->size && inventory_checksum(path) != file->checksum;
    free(path);
    return mended;
}

static size_t count_changed(const digest_t *digest, const inventory_t *here, const char *directory)
{
    size_t count = 0;
    for (size_t i = 0; i < here->entries.count; i++) {
        const node_entry_t *was = inventory_find(&digest->files, inventory_at(here, i)->name);
        if (was != NULL) {
            node_entry_t now = as_it_is(was, directory);
            count += inventory_has_news(was, &now);
        }
    }
    for (size_t i = 0; i < digest->damaged_count; i++) {
        const node_entry_t *was = inventory_find(&digest->files, digest->damaged[i].name);
        count += was != NULL && is_here(was->name, here) &&
                 was_mended(&digest->damaged[i], was, directory);
    }
    return count;
}

/* False if it makes no sense. */
static bool use_if_worthy(run_t *run, digest_t *digest, const inventory_t *here, bool needed_only)
{
    if (archive_failed(&digest->rest))
        return false;
    digest_retry(digest, is_here, here);
    digest->home = here->entries.count > 0 ? run->mark.run : 0;
    bool needed = inventory_beyond(&digest->files, here) > 0;
    if (!needed && (needed_only || digest->live))
        return true;
    size_t changed = count_changed(digest, here, run->path);
    if (!needed && changed > 0)
        return true;
    if (!digest_absorb(digest, run))
        return false;
    if (changed > 0 || digest->live)
        run->summary_note = pool_format(
            run->pool, "the summary %s: run `strata merge` again where it sees all nodes' files",
            changed > 0 ? "is older than some node files" : "was made while the job ran");
    return true;
}

void run_add_summary(run_t *run, const inventory_t *here, bool needed_only)
{
    summary_file_t file = summary_file_read(run->path, SUMMARY_FILE);
    if (file.bytes != NULL) {
        digest_t digest = digest_open(run, file.bytes, file.size);
        if (!use_if_worthy(run, &digest, here, needed_only))
            run->bad_summary = digest_fault(&digest, file.size);
        digest_close(&digest);
    } else if (file.exists) {
        run->bad_summary = (damaged_file_t){.name = SUMMARY_FILE, .damage = file.damage};
    }
    free(file.bytes);
}
