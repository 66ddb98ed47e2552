/* A run that has been read and not concluded, as bytes: what the processes of a merge send each
 * other, and what DIR/summary holds. */
#ifndef TOOL_REPORT_RUN_DIGEST_H
#define TOOL_REPORT_RUN_DIGEST_H

#include "tool/report/run/run.h"

/* The start of a digest, which says whether the rest is worth reading. */
typedef struct digest {
    inventory_t files;
    bool live; /* some process was running when its file was read */
    archive_t rest;
} digest_t;

/* A digest is these two, in this order. The second adds all that is known of addresses by then. */
void digest_write_run(archive_t *archive, run_t *run);
void digest_write_symbols(archive_t *archive);

/* The bytes must outlive the digest. If they make no sense, `rest` has failed. */
digest_t digest_open(const run_t *run, const void *bytes, size_t size);

/* Adds the digest's files and jobs to the run, unless it makes no sense. */
bool digest_absorb(digest_t *digest, run_t *run);
void digest_close(digest_t *digest);

#endif
