/* A run that has been read and not concluded, as bytes: what the processes of a merge send each
 * other, and what DIR/summary holds. */
#ifndef TOOL_REPORT_RUN_DIGEST_H
#define TOOL_REPORT_RUN_DIGEST_H

#include "tool/report/run/run.h"

/* The start of a digest, which says whether the rest is worth reading. */
typedef struct digest {
    inventory_t files;
    bool live; /* some process was running when its file was read */
    damaged_file_t *damaged;
    size_t damaged_count;
    archive_t rest;

    uint64_t home; /* unless it is 0, a run that the digest must hold */
    bool foreign;  /* it was refused for that */
} digest_t;

/* A digest is these two, in this order. The second adds all that is known of addresses by then. */
void digest_write_run(archive_t *archive, run_t *run);
void digest_write_symbols(archive_t *archive);

/* The bytes must outlive the digest. If they make no sense, `rest` has failed. */
digest_t digest_open(const run_t *run, const void *bytes, size_t size);

/* Drops the files from which nothing was taken and that can be read again. */
void digest_retry(digest_t *digest, bool (*is_at_hand)(const char *name, const void *context),
                  const void *context);

/* Adds the digest's files and jobs to the run, unless it makes no sense. */
bool digest_absorb(digest_t *digest, run_t *run);

void digest_close(digest_t *digest);

/* Gives `use` the digest in DIR/summary, if there is one, to absorb or to leave. If it cannot be
 * opened, or `use` returns false, it becomes the run's `bad_summary`. With any node files `here`,
 * a summary of another run is refused. */
void digest_offer_summary(run_t *run, const inventory_t *here,
                          bool (*use)(run_t *run, digest_t *digest, void *context), void *context);

#endif
