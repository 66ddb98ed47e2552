/* The balance of messages between ranks. A channel is forgotten as soon as its two ends agree, so
 * only those to ranks that have not been read yet, and those with messages on their way, are kept.
 */
#ifndef TOOL_REPORT_METHODS_HANG_TRAFFIC_H
#define TOOL_REPORT_METHODS_HANG_TRAFFIC_H

#include "tool/report/symbols/symbols.h"

typedef struct call_site {
    const char *call; /* or NULL */
    const place_t *where;
} call_site_t;

/* Messages with tags of one class: those sent, less those received. */
typedef struct channel {
    uint64_t context;
    uint32_t receiver, sender, tag_class;
    int32_t last_tag;
    uint64_t count, tags, squares;
    call_site_t last_send; /* no call if only the receiver has been read */
} channel_t;

/* All zero is empty. */
typedef struct traffic {
    channel_t *channels; /* in no order */
    size_t count;
    uint32_t *buckets; /* an index plus one, or 0 */
    size_t bucket_count;
} traffic_t;

void traffic_add(traffic_t *traffic, const channel_t *channel);
void traffic_free(traffic_t *traffic);

#endif
