/* Writes this process's frames into the run directory. A failure costs one warning, and no more. */
#ifndef CORE_JOURNAL_H
#define CORE_JOURNAL_H

#include "record/writer.h"

/* Whether the environment names a run directory. */
bool journal_is_requested(void);

/* Opens the directory if there is to be one. Returns whether this process records; a forked child
 * never does. */
bool journal_open(void);

/* Safe in a signal handler. */
bool journal_is_open(void);

/* The identity of the run, once the process records. */
uint64_t journal_run(void);

/* Every rank has found the directory, or none will look any more. Safe in a signal handler. */
void journal_release(void);

/* Adds sections to a payload. It may be called again for one frame, with more room. */
typedef void (*journal_content_t)(strata_record_t *record, const void *context);

/* Compresses and writes a frame. */
void journal_write(record_kind_t kind, journal_content_t content, const void *context);

/* Appends a snapshot without allocating, locking or compressing, for a process that is dying. */
void journal_write_last(journal_content_t content, const void *context);

#endif
