/* The messages that have been sent and not received. */
#ifndef TOOL_REPORT_METHODS_HANG_LEDGER_H
#define TOOL_REPORT_METHODS_HANG_LEDGER_H

#include "tool/report/methods/hang/scene.h"

/* Some from one sender to one receiver, whose tags are of one class. */
typedef struct stray {
    uint64_t context;
    uint32_t receiver, sender, tag_class;
    int32_t tag;      /* WAITS_ANY if they have several */
    uint64_t count;   /* 0 if more were received than sent, so that nothing is known */
    uint64_t claimed; /* by receives that are posted */
    bool expected;    /* a wildcard or a probe may match them too */
    call_site_t send; /* if it is known */
} stray_t;

typedef struct ledger {
    stray_t *strays; /* by receiver and sender */
    size_t count;
    bool *matched; /* for each of the scene's needs that is a receive or a probe */
} ledger_t;

/* Only ranks with pictures have a part in it. */
ledger_t ledger_balance(const scene_t *scene);
void ledger_free(ledger_t *ledger);

/* Those from `sender`, which may be WAITS_ANY, to `receiver`. Returns how many there are. */
size_t ledger_find(const ledger_t *ledger, uint32_t receiver, int32_t sender, stray_t **first);

/* Whether the message of a send has been received, or has a receive that may take it. */
bool ledger_has_taker(const ledger_t *ledger, uint32_t sender, const need_t *send);

#endif
