/* Links the chain when the process starts, or else at its first MPI call. */
#include "core/chain/link.h"

#include "core/chain/assemble.h"
#include "core/chain/ends.h"
#include "core/chain/library.h"
#include "core/chain/modules.h"
#include "core/chain/routes.h"
#include "core/chain/survey.h"
#include "core/loader/owner.h"
#include "core/run/journal.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static link_state_t state;

void link_lock(void)
{
    pthread_mutex_lock(&lock);
}

void link_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void build(void)
{
    /* A prelinked program may be run under the preload. Then this core only passes calls on. */
    bool active = !owner_has_earlier_core();
    if (active)
        assemble_layers();
    active = active && (!chain_is_empty() || journal_is_requested());
    ends_prepare(active);
    assemble_code(active);
    routes_prepare();
    if (active)
        survey_new_images();
    modules_open();
    routes_publish(ROUTES_DIRECT);
}

bool link_is_done(void)
{
    return __atomic_load_n(&state, __ATOMIC_ACQUIRE) == LINK_DONE;
}

link_state_t link_chain(void)
{
    if (link_is_done())
        return LINK_DONE;
    link_lock();
    if (state == LINK_NO_LIBRARY && library_find()) {
        __atomic_store_n(&state, LINK_UNDER_WAY, __ATOMIC_RELAXED);
        build();
        __atomic_store_n(&state, LINK_DONE, __ATOMIC_RELEASE);
    }
    link_state_t reached = state;
    link_unlock();
    return reached;
}

/* A program that is linked with its MPI learns of a mistake in the configuration before main. */
__attribute__((constructor)) static void process_begin(void)
{
    int error = errno;
    assemble_begin();
    link_chain();
    errno = error;
}

static void clean_up(int status, void *context)
{
    (void)status;
    (void)context;
    assemble_clean_up();
}

__attribute__((destructor)) static void process_end(void)
{
    if (!link_is_done())
        return;
    modules_close();
    /* A handler that is added now runs after the last destructor, which may still read a copy. */
    if (on_exit(clean_up, NULL) != 0)
        assemble_clean_up();
}
