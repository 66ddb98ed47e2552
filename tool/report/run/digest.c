/* The layout of a digest: its version, the files, the damage, the jobs and the addresses. */
#include "tool/report/run/digest.h"

#include "tool/report/base/heap.h"
#include "tool/report/run/summary_file.h"
#include "tool/report/symbols/relay.h"

#include <stdlib.h>

enum {
    DIGEST_VERSION = 1
};

static void archive_start(archive_t *archive, inventory_t *files, bool *live)
{
    archive->version = archive_number(archive, DIGEST_VERSION);
    archive->newer = archive->version > DIGEST_VERSION;
    archive_require(archive, !archive->newer);
    inventory_archive(archive, files);
    ARCHIVE_NUMBER(archive, *live);
}

static void archive_damaged(archive_t *archive, void *item, void *context)
{
    damaged_file_t *file = item;
    (void)context;
    archive_name(archive, &file->name);
    ARCHIVE_SIGNED(archive, file->damage.error);
    ARCHIVE_NUMBER(archive, file->damage.empty);
    ARCHIVE_NUMBER(archive, file->damage.bytes);
    ARCHIVE_NUMBER(archive, file->damage.cut_bytes);
    ARCHIVE_NUMBER(archive, file->damage.oversized);
    ARCHIVE_NUMBER(archive, file->damage.newer_format);
    ARCHIVE_NUMBER(archive, file->barren);
    archive_ranks(archive, &file->unended);
    ARCHIVE_NUMBER(archive, file->checksum);
}

void digest_write_run(archive_t *archive, run_t *run)
{
    archive_start(archive, &run->files, &(bool){run_is_live(run)});
    ARCHIVE_ARRAY(archive, run->damaged, run->damaged_count, archive_damaged, NULL);
    jobs_archive(archive, &run->jobs);
}

void digest_write_symbols(archive_t *archive)
{
    symbols_archive(archive, &(size_t){0});
}

digest_t digest_open(const run_t *run, const void *bytes, size_t size)
{
    digest_t digest = {.rest = archive_to_read(run->symbols, bytes, size)};
    archive_start(&digest.rest, &digest.files, &digest.live);
    ARCHIVE_ARRAY(&digest.rest, digest.damaged, digest.damaged_count, archive_damaged, NULL);
    return digest;
}

void digest_retry(digest_t *digest, bool (*is_at_hand)(const char *name, const void *context),
                  const void *context)
{
    inventory_t dropped = {0}, files = {0};
    size_t kept = 0;
    if (archive_failed(&digest->rest))
        return;
    for (size_t i = 0; i < digest->damaged_count; i++) {
        damaged_file_t *file = &digest->damaged[i];
        if (file->barren && is_at_hand(file->name, context)) {
            inventory_add(&dropped, &(node_entry_t){.name = file->name});
            ranks_free(&file->unended);
        } else {
            digest->damaged[kept++] = *file;
        }
    }
    digest->damaged_count = kept;
    for (size_t i = 0; i < digest->files.entries.count; i++)
        if (inventory_find(&dropped, inventory_at(&digest->files, i)->name) == NULL)
            inventory_add(&files, inventory_at(&digest->files, i));
    inventory_free(&digest->files);
    inventory_free(&dropped);
    digest->files = files;
}

static bool holds_run(const jobs_t *jobs, uint64_t run)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->items[i]->key.run == run || jobs->items[i]->key.run == 0)
            return true;
    return false;
}

bool digest_absorb(digest_t *digest, run_t *run)
{
    jobs_t jobs = {0};
    jobs_archive(&digest->rest, &jobs);
    digest->foreign =
        !archive_failed(&digest->rest) && digest->home != 0 && !holds_run(&jobs, digest->home);
    if (run->study.of_baseline)
        symbols_supplement(&digest->rest);
    else if (!digest->foreign)
        symbols_archive(&digest->rest, &(size_t){0});
    bool sound = !archive_failed(&digest->rest) && !digest->foreign;
    for (size_t i = 0; sound && i < digest->files.entries.count; i++)
        inventory_add(&run->files, inventory_at(&digest->files, i));
    for (size_t i = 0; sound && i < digest->damaged_count; i++) {
        HEAP_PUSH(run->damaged, run->damaged_count) = digest->damaged[i];
        digest->damaged[i].unended = (ranks_t){0};
    }
    if (sound)
        jobs_merge(&run->jobs, &jobs);
    jobs_free(&jobs);
    return sound;
}

static damaged_file_t fault_of(const digest_t *digest, size_t size)
{
    return (damaged_file_t){.name = SUMMARY_FILE,
                            .damage = digest->rest.newer
                                          ? (damage_t){.newer_format = RECORD_FORMAT + 1}
                                          : (damage_t){.bytes = size},
                            .strayed = digest->foreign};
}

void digest_close(digest_t *digest)
{
    inventory_free(&digest->files);
    damaged_files_free(digest->damaged, digest->damaged_count);
    archive_free(&digest->rest);
}

void digest_offer_summary(run_t *run, const inventory_t *here,
                          bool (*use)(run_t *run, digest_t *digest, void *context), void *context)
{
    summary_file_t file = summary_file_read(run->path, SUMMARY_FILE);
    if (file.bytes != NULL) {
        digest_t digest = digest_open(run, file.bytes, file.size);
        digest.home = here->entries.count > 0 ? run->mark.run : 0;
        if (archive_failed(&digest.rest) || !use(run, &digest, context))
            run->bad_summary = fault_of(&digest, file.size);
        digest_close(&digest);
    } else if (file.exists) {
        run->bad_summary = (damaged_file_t){.name = SUMMARY_FILE, .damage = file.damage};
    }
    free(file.bytes);
}
