/* The provider `operations`: its service, and the list of observers of each function. */
#include "call.h"
#include "library.h"
#include "registry.h"

#include <stdalign.h>
#include <stdlib.h>
#include <strata/chain.h>
#include <string.h>

static bool followed; /* some module wants events */

static size_t aligned(size_t size)
{
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

static strata_link_t no_links[1];
static strata_observer_t innermost;

static bool add_hook(function_t *function, strata_call_hook_t hook)
{
    size_t count = 0;
    while (function->links[count].hook != NULL)
        count++;
    strata_link_t *links =
        realloc(count > 0 ? function->links : NULL, (count + 2) * sizeof(*links));
    if (links == NULL)
        return false;
    if (count > 0 && innermost.hook_for != NULL &&
        links[count - 1].hook == innermost.hook_for(&function->signature)) {
        links[count] = links[count - 1];
        links[count - 1].hook = hook;
    } else {
        links[count].hook = hook;
    }
    links[count + 1].hook = NULL;
    function->links = links;
    return true;
}

static bool add_follower(function_t *function, follower_t follower)
{
    size_t count = function->follower_count;
    follower_t *followers = realloc(function->followers, (count + 1) * sizeof(*followers));
    if (followers == NULL)
        return false;
    bool yields = count > 0 && followers[count - 1].notify == innermost.notify;
    if (yields)
        followers[count] = followers[count - 1];
    followers[count - yields] = follower;
    function->followers = followers;
    function->follower_count++;
    function->events |= follower.events;
    followed = true;
    return true;
}

static bool add_observer(function_t *function, const strata_observer_t *observer, size_t key)
{
    const strata_signature_t *signature = &function->signature;
    strata_call_hook_t hook = observer->hook_for != NULL ? observer->hook_for(signature) : NULL;
    if (hook != NULL && !add_hook(function, hook))
        return false;
    if (observer->events_for == NULL || observer->notify == NULL ||
        signature->mode == STRATA_MODE_NONE)
        return true;
    unsigned events = observer->events_for(signature);
    return events == 0 || add_follower(function, (follower_t){observer->notify, key, events});
}

/* Modules open from the program down, so the order of these calls is that of the chain. */
static strata_status_t observe(strata_instance_t *self, const strata_observer_t *given,
                               size_t *storage_key)
{
    strata_observer_t observer = {0};
    memcpy(&observer, given, given->size < sizeof(observer) ? given->size : sizeof(observer));
    size_t key = aligned(record_size);
    record_size = key + observer.storage;
    for (function_t *const *function = functions; *function != NULL; function++)
        if (!add_observer(*function, &observer, key))
            return strata_fail(self, NULL, "out of memory");
    if (observer.innermost)
        innermost = observer;
    routes_choose(followed, library.threads);
    if (storage_key != NULL)
        *storage_key = key;
    return STRATA_OK;
}

static void set_threads(bool threads)
{
    __atomic_store_n(&library.threads, threads, __ATOMIC_RELAXED);
    routes_choose(followed, threads);
}

/* Only a process with a world and no session has one thread level, which the library will tell. */
static bool concurrent_after(const strata_call_t *call)
{
    static bool sessions;
    int level = MPI_THREAD_MULTIPLE;
    if (!(call->function->traits & STRATA_TRAIT_COLLECTIVE))
        __atomic_store_n(&sessions, true, __ATOMIC_RELAXED);
    else if (!__atomic_load_n(&sessions, __ATOMIC_RELAXED))
        library.Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

static int watch_thread_level(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error != MPI_SUCCESS)
        return error;
    bool threads = concurrent_after(call);
    if (threads != __atomic_load_n(&library.threads, __ATOMIC_RELAXED))
        set_threads(threads);
    return error;
}

static strata_call_hook_t own_hook_for(const strata_signature_t *function)
{
    return function->kind == STRATA_KIND_INIT ? watch_thread_level : NULL;
}

static strata_operation_t *find(MPI_Request request)
{
    return (strata_operation_t *)registry_peek((handle_t){SPACE_REQUEST, (intptr_t)request, NULL});
}

static void identify_by(const strata_comms_t *comms)
{
    library.comms = comms;
}

static strata_status_t operations_open(strata_instance_t *self, const void *config)
{
    static const strata_operations_t service = {
        observe, call_describe, call_resolve,      call_bytes_sent, registry_each_pending,
        find,    identify_by,   call_communicator, concurrent_after};
    static const strata_observer_t own = {.size = sizeof(own), .hook_for = own_hook_for};
    (void)config;
    strata_status_t status = library_open(self);
    if (status != STRATA_OK)
        return status;
    for (function_t *const *function = functions; *function != NULL; function++) {
        (*function)->signature.id = strata_function_id((*function)->signature.name);
        (*function)->links = no_links;
    }
    library.threads = true;
    status = observe(self, &own, NULL);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, "operations", STRATA_OPERATIONS_SIGNATURE, &service);
}

STRATA_MODULE(operations, .summary = "Describe every call, and follow operations to completion.",
              .needs = "handles", .scope = STRATA_SCOPE_RUN, .flags = STRATA_MODULE_PROVIDER,
              .open = operations_open);
