/* Preloaded, makes a library that polls UCX sleep when nothing arrives, so that more ranks than
 * cores make progress. */
#include <dlfcn.h>
#include <unistd.h>

enum {
    PATIENCE = 20,
    NAP_MICROSECONDS = 30
};

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    static _Thread_local int idle;
    if (progress == NULL)
        progress = (unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = progress(worker);
    idle = events != 0 ? 0 : idle + (idle < PATIENCE);
    if (idle == PATIENCE)
        usleep(NAP_MICROSECONDS);
    return events;
}
