/* Keeps the modules' handlers in a list that only grows. */
#include "core/run/peril.h"

#include <stdlib.h>

typedef struct watcher {
    const struct watcher *earlier;
    strata_peril_handler_t handler;
} watcher_t;

static const watcher_t *_Atomic latest;

strata_status_t strata_peril_watch(strata_peril_handler_t handler)
{
    watcher_t *watcher = malloc(sizeof(*watcher));
    if (watcher == NULL)
        return STRATA_ERR_NO_MEMORY;
    *watcher = (watcher_t){latest, handler};
    latest = watcher;
    return STRATA_OK;
}

bool peril_announce(strata_peril_t peril)
{
    bool news = false;
    for (const watcher_t *watcher = latest; watcher != NULL; watcher = watcher->earlier)
        news |= watcher->handler(&peril);
    return news;
}
