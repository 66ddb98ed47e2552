/* The layout of a digest: its version, the files, the damage, the jobs and the addresses. */
#include "tool/report/run/digest.h"

#include "tool/report/base/heap.h"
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
}

static void archive_results(archive_t *archive, run_t *run)
{
    ARCHIVE_ARRAY(archive, run->damaged, run->damaged_count, archive_damaged, NULL);
    jobs_archive(archive, &run->jobs);
}

void digest_write_run(archive_t *archive, run_t *run)
{
    archive_start(archive, &run->files, &(bool){run_is_live(run)});
    archive_results(archive, run);
}

void digest_write_symbols(archive_t *archive)
{
    symbols_archive(archive, &(size_t){0});
}

digest_t digest_open(const run_t *run, const void *bytes, size_t size)
{
    digest_t digest = {.rest = archive_to_read(run->symbols, bytes, size)};
    archive_start(&digest.rest, &digest.files, &digest.live);
    return digest;
}

bool digest_absorb(digest_t *digest, run_t *run)
{
    run_t read = {0};
    archive_results(&digest->rest, &read);
    symbols_archive(&digest->rest, &(size_t){0});
    bool sound = !archive_failed(&digest->rest);
    for (size_t i = 0; sound && i < digest->files.entries.count; i++)
        inventory_add(&run->files, inventory_at(&digest->files, i));
    for (size_t i = 0; sound && i < read.damaged_count; i++)
        HEAP_PUSH(run->damaged, run->damaged_count) = read.damaged[i];
    if (sound)
        jobs_merge(&run->jobs, &read.jobs);
    jobs_free(&read.jobs);
    free(read.damaged);
    return sound;
}

void digest_close(digest_t *digest)
{
    inventory_free(&digest->files);
    archive_free(&digest->rest);
}
