/* Keeps a context for each communicator, window and file, and for the last few that were freed:
 * other ranks may still wait on those. Nothing is allocated or freed under the watchdog's lock. */
#include "context.h"

#include "record/pulse.h"

#include <pthread.h>
#include <stdio.h>
#include <strata/hash.h>

enum {
    KEPT_FREED = 32,
    HOLD_TRIES = 50,
    HOLD_STEP_US = 2000,
};

static pthread_mutex_t watched = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER; /* to any table */
static context_t *newest;
static context_t *first_idle, **last_idle = &first_idle;
static size_t idle_count;
static handle_table_t windows, files;

static void free_channels(handle_table_t *channels)
{
    const handle_slots_t *slots = channels->slots;
    for (size_t i = 0; slots != NULL && i <= slots->mask; i++)
        free(slots->items[i].value);
    handle_table_destroy(channels);
}

static context_t *take_idle(void)
{
    pthread_mutex_lock(&watched);
    context_t *context = idle_count > KEPT_FREED ? first_idle : NULL;
    if (context != NULL) {
        first_idle = context->next_idle;
        idle_count--;
    }
    pthread_mutex_unlock(&watched);
    return context;
}

static context_t *install(context_t fresh)
{
    context_t *reused = take_idle();
    context_t *context = reused != NULL ? reused : calloc(1, sizeof(*context));
    if (context == NULL)
        return NULL;
    handle_table_t old = {context->channels.slots};
    pthread_mutex_lock(&watched);
    fresh.next = reused != NULL ? reused->next : newest;
    *context = fresh;
    if (reused == NULL)
        newest = context;
    pthread_mutex_unlock(&watched);
    free_channels(&old);
    return context;
}

static void retire(context_t *context)
{
    pthread_mutex_lock(&watched);
    context->comm = NULL;
    *last_idle = context;
    last_idle = &context->next_idle;
    idle_count++;
    pthread_mutex_unlock(&watched);
}

static void comm_created(const strata_comm_t *comm, const strata_comm_t *parent,
                         strata_call_t *call, void *storage)
{
    (void)parent;
    bool given = call == NULL || call->function->kind == STRATA_KIND_INIT;
    context_t fresh = {.comm = comm,
                       .identity = comm->identity,
                       .flags = (comm->unique ? 0U : WAITS_CONTEXT_VAGUE) |
                                (comm->foreign ? WAITS_CONTEXT_FOREIGN : 0U) |
                                (comm->inter ? WAITS_CONTEXT_INTER : 0U),
                       .made_at = given ? NULL : hang.callsites->current()};
    if (comm->handle == MPI_COMM_WORLD || comm->handle == MPI_COMM_SELF)
        context_name(&fresh, comm->handle == MPI_COMM_WORLD ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    *(context_t **)storage = install(fresh);
}

static void comm_freed(const strata_comm_t *comm, strata_call_t *call, void *storage)
{
    (void)call;
    (void)storage;
    if (context_of(comm) != NULL)
        context_of(comm)->freed = true;
}

static void comm_released(const strata_comm_t *comm, void *storage)
{
    (void)storage;
    if (context_of(comm) != NULL)
        retire(context_of(comm));
}

strata_status_t contexts_open(strata_instance_t *self)
{
    static const strata_comm_observer_t observer = {.size = sizeof(observer),
                                                    .storage = sizeof(context_t *),
                                                    .created = comm_created,
                                                    .freed = comm_freed,
                                                    .released = comm_released};
    return hang.comms->observe(self, &observer, &hang.comm_key);
}

context_t *context_of_object(bool is_file, intptr_t handle)
{
    return handle_table_get(is_file ? &files : &windows, (uint64_t)handle);
}

context_t *context_of_call(const strata_description_t *description)
{
    if (description->window != MPI_WIN_NULL)
        return context_of_object(false, (intptr_t)description->window);
    if (description->file != MPI_FILE_NULL)
        return context_of_object(true, (intptr_t)description->file);
    return context_of(description->communicator);
}

void context_adopt(const context_t *parent, uint64_t number, bool is_file, intptr_t handle,
                   const strata_site_t *site)
{
    context_t *context = install((context_t){.comm = parent->comm,
                                             .identity = strata_mix(parent->identity, number),
                                             .flags = parent->flags,
                                             .type = is_file ? CONTEXT_FILE : CONTEXT_WINDOW,
                                             .made_at = site});
    if (context != NULL)
        hang.comms->hold(parent->comm);
    pthread_mutex_lock(&adding);
    handle_table_put(is_file ? &files : &windows, (uint64_t)handle, context);
    pthread_mutex_unlock(&adding);
}

void context_disown(context_t *context, intptr_t handle)
{
    handle_table_t *table = context->type == CONTEXT_FILE ? &files : &windows;
    pthread_mutex_lock(&adding);
    /* Another thread may have been given the handle already. */
    if (handle_table_get(table, (uint64_t)handle) == context)
        handle_table_put(table, (uint64_t)handle, NULL);
    pthread_mutex_unlock(&adding);
    const strata_comm_t *comm = context->comm;
    retire(context);
    hang.comms->release(comm);
}

void context_name(context_t *context, const char *name)
{
    snprintf(context->name, sizeof(context->name), "%s", name);
}

uint64_t context_enter(context_t *context, const strata_signature_t *function, int root,
                       const strata_site_t *site)
{
    bool rooted = root >= 0 && !(context->flags & WAITS_CONTEXT_INTER);
    uint64_t number = counter_add(&context->collectives, 1);
    context->history[number % WAITS_HISTORY] =
        (entered_t){function, site, rooted ? strata_comm_world_rank(context->comm, root) : -1};
    return number;
}

void context_withdraw(context_t *context)
{
    context->history[context->collectives % WAITS_HISTORY] = (entered_t){0};
    counter_add(&context->collectives, UINT64_MAX);
    context_doubt(context);
}

void context_doubt(context_t *context)
{
    __atomic_or_fetch(&context->flags, WAITS_CONTEXT_VAGUE, __ATOMIC_RELAXED);
}

STRATA_COLD channel_t *channel_add(context_t *context, uint64_t key, int peer, bool outgoing)
{
    if (context->comm == NULL || peer >= context->comm->peers->size)
        return NULL;
    pthread_mutex_lock(&adding);
    channel_t *channel = handle_table_get(&context->channels, key);
    if (channel == NULL && (channel = malloc(sizeof(*channel))) != NULL) {
        *channel = (channel_t){.world_peer = strata_comm_world_rank(context->comm, peer),
                               .outgoing = outgoing};
        if (!handle_table_put(&context->channels, key, channel)) {
            free(channel);
            channel = NULL;
        }
    }
    pthread_mutex_unlock(&adding);
    if (channel == NULL)
        context_doubt(context);
    return channel;
}

bool contexts_hold(void)
{
    for (int i = 0; i < HOLD_TRIES; i++) {
        if (pthread_mutex_trylock(&watched) == 0)
            return true;
        usleep(HOLD_STEP_US);
    }
    return false;
}

void contexts_let_go(void)
{
    pthread_mutex_unlock(&watched);
}

context_t *contexts_first(void)
{
    return newest;
}
