/* Decides whether a directory's summary stands in for node files, and reads it if so. */
#include "tool/report/run/digest.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

typedef struct need {
    const inventory_t *here;
    bool needed_only;
} need_t;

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
static bool use_if_worthy(run_t *run, digest_t *digest, void *context)
{
    const need_t *need = context;
    const inventory_t *here = need->here;
    digest_retry(digest, is_here, here);
    bool needed = inventory_beyond(&digest->files, here) > 0;
    if (!needed && (need->needed_only || digest->live))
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
    digest_offer_summary(run, here, use_if_worthy, &(need_t){here, needed_only});
}
