/* Looks into a message that is wrong. It reports at once what the receiver can know, and files a
 * better dossier whenever more of the sender's dispatches has come. */
#ifndef FLOW_INQUIRY_H
#define FLOW_INQUIRY_H

#include "dossier.h"
#include "ledger.h"

#pragma GCC visibility push(hidden)

typedef struct inquiry inquiry_t;

/* A message that has just arrived. Its buffer is still as the library left it. */
typedef struct incident {
    const strata_message_t *message;
    const strata_arrival_t *arrival;
    const strata_verdict_t *verdict;
    const strata_site_t *site;
    uint64_t serial; /* these two only if the arrival has a field */
    sketch_t sketch;
    quarry_t quarry;
    uint64_t exposed; /* see evidence_t */
    stray_t stray;
} incident_t;

/* It takes the lock, and may wait a little for the sender's dispatches. */
void inquiry_open(const incident_t *incident);

/* The rest is for the ledger. This gives up the inquiry, if there is one, that waits to learn which
 * message it is about, since that has lost its header. */
inquiry_t *inquiry_adopt(const intent_t *intent);
void inquiry_review(inquiry_t *inquiry, const entry_t *entry);

/* Ignores NULL. */
void inquiry_close(inquiry_t *inquiry);

#pragma GCC visibility pop

#endif
