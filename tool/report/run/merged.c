/* Decides whether a directory's summary stands in for node files, and reads it if so. */
#include "tool/report/run/digest.h"

#include "tool/report/base/heap.h"
#include "tool/report/run/summary_file.h"

#include <stdlib.h>

static size_t count_changed(const digest_t *digest, const inventory_t *here, const char *directory)
{
    size_t count = 0;
    for (size_t i = 0; i < here->entries.count; i++) {
        const node_entry_t *was = inventory_find(&digest->files, inventory_at(here, i)->name);
        count += was != NULL && inventory_has_news(was, directory);
    }
    return count;
}

/* False if it makes no sense. */
static bool use_if_worthy(run_t *run, digest_t *digest, const inventory_t *here, bool needed_only)
{
    if (archive_failed(&digest->rest))
        return false;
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
    bool sound = !file.exists;
    if (file.bytes != NULL) {
        digest_t digest = digest_open(run, file.bytes, file.size);
        sound = use_if_worthy(run, &digest, here, needed_only);
        file.damage = digest.rest.newer ? (damage_t){.newer_format = RECORD_FORMAT + 1}
                                        : (damage_t){.bytes = file.size};
        digest_close(&digest);
    }
    free(file.bytes);
    if (!sound)
        run->bad_summary = (damaged_file_t){.name = SUMMARY_FILE, .damage = file.damage};
}
