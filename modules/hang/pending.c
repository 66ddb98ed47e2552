/* Follows nonblocking and persistent operations, and counts messages on their channels. */
#include "calls.h"

#include <string.h>

static uint64_t starts;

bool call_is_ordered(const strata_signature_t *function)
{
    /* The end of a split collective need not wait, and only a part calls MPI_Comm_create_group. */
    return (function->traits & STRATA_TRAIT_COLLECTIVE) && function->kind != STRATA_KIND_FILE_END &&
           strcmp(function->name, "MPI_Comm_create_group") != 0;
}

aim_t call_aim(const strata_signature_t *function, const strata_description_t *description,
               const strata_site_t *site)
{
    bool has_target = description->target != MPI_PROC_NULL;
    return (aim_t){.function = function,
                   .site = site,
                   .context = context_of_call(description),
                   .destination = has_target ? description->target : description->send.peer,
                   .send_tag = description->send.tag,
                   .source = has_target ? MPI_PROC_NULL : description->receive.peer,
                   .receive_tag = description->receive.tag};
}

void aim_count_send(const aim_t *aim, int times)
{
    channel_t *channel = channel_of(aim->context, aim->destination, aim->send_tag, true);
    if (channel == NULL)
        return;
    channel_count(channel, aim->send_tag, times);
    __atomic_store_n(&channel->function, aim->function, __ATOMIC_RELAXED);
    __atomic_store_n(&channel->site, times > 0 ? aim->site : NULL, __ATOMIC_RELAXED);
    __atomic_store_n(&channel->tag, aim->send_tag, __ATOMIC_RELAXED);
}

void aim_count_receive(const aim_t *aim, const MPI_Status *status)
{
    int source = aim->source, tag = aim->receive_tag;
    if (aim->context == NULL || source == MPI_PROC_NULL)
        return;
    if (source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) {
        if (status == NULL) {
            context_doubt(aim->context);
            return;
        }
        source = status->MPI_SOURCE;
        tag = status->MPI_TAG;
    }
    channel_t *channel = channel_of(aim->context, source, tag, false);
    if (channel != NULL)
        channel_count(channel, tag, 1);
}

/* Partitioned messages match only each other, once and for all. */
static bool is_message(const strata_signature_t *function)
{
    return function->kind >= STRATA_KIND_SEND && function->kind <= STRATA_KIND_SENDRECV &&
           function->places[STRATA_ROLE_PARTITIONS] == 0;
}

static void create(const strata_operation_t *operation, pending_t *pending)
{
    const strata_signature_t *function = operation->function;
    aim_t *aim = &pending->aim;
    *aim = call_aim(function, &operation->description, hang.callsites->current());
    /* A persistent one is ordered where it is made, which its hook counts. */
    if (function->mode == STRATA_MODE_NONBLOCKING && aim->context != NULL &&
        call_is_ordered(function))
        aim->number = context_enter(aim->context, function, operation->description.root, aim->site);
}

static void start(const strata_operation_t *operation, pending_t *pending)
{
    const strata_description_t *description = &operation->description;
    pending->order = counter_add(&starts, 1);
    pending->bytes = (uint64_t)description->send.bytes + (uint64_t)description->receive.bytes;
    pending->poller = NULL;
    if (is_message(operation->function))
        aim_count_send(&pending->aim, 1);
    thread_bump(&thread_self()->changes);
}

static void complete(const strata_operation_t *operation, const pending_t *pending)
{
    const strata_signature_t *function = operation->function;
    bool done = operation->outcome == STRATA_OUTCOME_DONE;
    bool cancelled = operation->outcome == STRATA_OUTCOME_CANCELLED;
    /* If these fail or are freed, nothing says whether they took effect. */
    bool may_count =
        is_message(function) ? pending->aim.source != MPI_PROC_NULL : pending->aim.number != 0;
    if (is_message(function) && cancelled)
        aim_count_send(&pending->aim, -1);
    else if (is_message(function) && done) /* MPICH 4.0 gives MPI_Isendrecv no status */
        aim_count_receive(&pending->aim,
                          function->kind == STRATA_KIND_RECEIVE ? operation->status : NULL);
    else if (!done && may_count && pending->aim.context != NULL)
        context_doubt(pending->aim.context);
    thread_t *thread = thread_self();
    thread_bump(cancelled ? &thread->changes : &thread->moves);
}

unsigned pending_events(const strata_signature_t *function)
{
    bool has_request =
        function->mode == STRATA_MODE_NONBLOCKING || function->mode == STRATA_MODE_PERSISTENT;
    return has_request ? STRATA_EVENT_CREATED | STRATA_EVENT_STARTED | STRATA_EVENT_COMPLETED : 0;
}

void pending_notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                    void *storage)
{
    (void)call;
    if (event == STRATA_EVENT_CREATED)
        create(operation, storage);
    else if (event == STRATA_EVENT_STARTED)
        start(operation, storage);
    else
        complete(operation, storage);
}
