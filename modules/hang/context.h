/* What has been sent, received and entered on each communicator, window and file. */
#ifndef HANG_CONTEXT_H
#define HANG_CONTEXT_H

#include "hang.h"
#include "modules/handle_table.h"

#pragma GCC visibility push(hidden)

/* The messages to or from one peer whose tags are of one class. The difference between the two
 * ends' sums tells the tag of those that have not been received, if it is one tag. */
typedef struct channel {
    uint64_t count, tags, squares;
    const strata_signature_t *function; /* of the latest send, as are the next two */
    const strata_site_t *site;
    int tag;
    int world_peer;
    bool outgoing;
} channel_t;

typedef struct entered {
    const strata_signature_t *function;
    const strata_site_t *site;
    int root; /* in the world, or negative */
} entered_t;

/* Its memory is reused and never freed, so the watchdog may follow any pointer to one. */
typedef struct context {
    struct context *next;      /* of all */
    struct context *next_idle; /* of those that the program has freed */
    const strata_comm_t *comm; /* NULL once that is released */
    uint64_t identity;
    unsigned flags;
    enum {
        CONTEXT_COMM,
        CONTEXT_WINDOW,
        CONTEXT_FILE
    } type;
    bool freed;
    bool wanted; /* by the picture that is being drawn */
    const strata_site_t *made_at;
    char name[48];
    uint64_t collectives;
    entered_t history[WAITS_HISTORY]; /* the collective with the number N is at N modulo its size */
    handle_table_t channels;
} context_t;

strata_status_t contexts_open(strata_instance_t *self);

static inline context_t *context_of(const strata_comm_t *comm)
{
    return comm != NULL ? *(context_t **)strata_comm_storage(comm, hang.comm_key) : NULL;
}

/* The one that a call with this description is collective on, or NULL. */
context_t *context_of_call(const strata_description_t *description);

/* A window or a file, which the collective with this number has made on `parent`. */
void context_adopt(const context_t *parent, uint64_t number, bool is_file, intptr_t handle,
                   const strata_site_t *site);
context_t *context_of_object(bool is_file, intptr_t handle);
void context_disown(context_t *context, intptr_t handle);

void context_name(context_t *context, const char *name);

/* Returns the collective's number, from 1. */
uint64_t context_enter(context_t *context, const strata_signature_t *function, int root,
                       const strata_site_t *site);

/* Takes back the latest collective, which has failed: most likely the library refused it. */
void context_withdraw(context_t *context);

/* Gives up on the context's counts. */
void context_doubt(context_t *context);

channel_t *channel_add(context_t *context, uint64_t key, int peer, bool outgoing);

/* NULL for what is no message, such as one with a wildcard or to MPI_PROC_NULL. */
static inline channel_t *channel_of(context_t *context, int peer, int tag, bool outgoing)
{
    if (context == NULL || (peer | tag) < 0)
        return NULL;
    uint64_t key =
        (((uint64_t)peer * WAITS_TAG_CLASSES + (unsigned)tag % WAITS_TAG_CLASSES) << 1 | outgoing) +
        1;
    channel_t *channel = handle_table_get(&context->channels, key);
    return strata_likely(channel != NULL) ? channel : channel_add(context, key, peer, outgoing);
}

/* `times` is 1, or -1 to take a message back. */
static inline void channel_count(channel_t *channel, int tag, int times)
{
    uint64_t signed_tag = (uint64_t)((int64_t)tag * times);
    counter_add(&channel->count, (uint64_t)(int64_t)times);
    counter_add(&channel->tags, signed_tag);
    counter_add(&channel->squares, signed_tag * (uint64_t)tag);
}

/* For the watchdog: keeps the list, each `comm` and each table of channels as they are. It fails
 * rather than wait for a thread that is stuck. */
bool contexts_hold(void);
void contexts_let_go(void);
context_t *contexts_first(void);

#pragma GCC visibility pop

#endif
