/* Passes what is known of addresses between the processes of a merge, so that only one of them
 * reads each binary, and into a summary, which then needs none. */
#ifndef TOOL_REPORT_SYMBOLS_RELAY_H
#define TOOL_REPORT_SYMBOLS_RELAY_H

#include "tool/report/archive/archive.h"

/* `ask` has another process call symbols_consider, and returns once that one's answers have been
 * read in with symbols_archive. */
typedef struct symbols_relay {
    void (*ask)(void *context, const void *question, size_t size);
    void *context;
} symbols_relay_t;

void symbols_set_relay(symbols_t *symbols, symbols_relay_t relay);

/* Finds the answer, unless the binary is neither here nor behind the relay. */
void symbols_consider(symbols_t *symbols, const void *question, size_t size);

/* Writes the answers after the first `*sent` and counts them there, or reads some in. */
void symbols_archive(archive_t *archive, size_t *sent);

/* Reads in only the answers that their binaries, being gone, rebuilt or stripped, cannot give. */
void symbols_recall(archive_t *archive);

/* Reads in all but the answers without a line that their binaries can now improve on. */
void symbols_supplement(archive_t *archive);

#endif
