/* A module on the operations view. It aborts if an operation's events come in a wrong order, and
 * adds a line to observed.RANK for each operation that completes. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/operations.h>

typedef struct life {
    strata_event_t last; /* other than STRATA_EVENT_STATUS */
    const strata_operation_t *operation;
    const char *started_by;
} life_t;

static const strata_operations_t *operations;
static FILE *file;
static atomic_long alive;

static unsigned may_follow(strata_event_t last)
{
    switch (last) {
    case STRATA_EVENT_CREATED:
        return STRATA_EVENT_STARTING | STRATA_EVENT_RELEASED;
    case STRATA_EVENT_STARTING:
        return STRATA_EVENT_STARTED | STRATA_EVENT_COMPLETED;
    case STRATA_EVENT_STARTED:
        return STRATA_EVENT_STATUS | STRATA_EVENT_COMPLETED;
    case STRATA_EVENT_COMPLETED:
        return STRATA_EVENT_STATUS | STRATA_EVENT_STARTING | STRATA_EVENT_RELEASED;
    case STRATA_EVENT_RELEASED:
        return 0;
    default:
        return STRATA_EVENT_CREATED;
    }
}

static void print_buffer(const char *side, const strata_buffer_t *buffer)
{
    if (!buffer->used)
        return;
    fprintf(file, " %s(", side);
    if (buffer->peer != MPI_PROC_NULL)
        fprintf(file, "peer %d tag %d ", buffer->peer, buffer->tag);
    if (buffer->in_place)
        fprintf(file, "in place at %lld ", (long long)buffer->start);
    for (int block = 0; block < buffer->blocks; block++)
        fprintf(file, "%s%lld", block > 0 ? "," : "", (long long)strata_block_count(buffer, block));
    fprintf(file, " = %lld bytes)", (long long)buffer->bytes);
}

static void print_operation(const strata_operation_t *operation, const life_t *life,
                            const strata_call_t *call)
{
    static const char *const outcomes[] = {"done", "failed", "cancelled", "unknown"};
    const strata_description_t *description = &operation->description;
    flockfile(file);
    fprintf(file, "%s %s..%s %s", operation->function->name, life->started_by, call->function->name,
            outcomes[operation->outcome]);
    if (description->comm == MPI_COMM_WORLD || description->inter)
        fprintf(file, description->inter ? " inter" : " world");
    print_buffer("send", &description->send);
    print_buffer("receive", &description->receive);
    fprintf(file, " arrived %lld\n", (long long)operation->arrived);
    funlockfile(file);
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    life_t *life = storage;
    if (!(may_follow(life->last) & event) ||
        life->operation != (event == STRATA_EVENT_CREATED ? NULL : operation)) {
        fprintf(stderr, "%s: event %d after %d\n", operation->function->name, event, life->last);
        abort();
    }
    life->operation = operation;
    if (event != STRATA_EVENT_STATUS)
        life->last = event;
    if (event == STRATA_EVENT_STARTING)
        life->started_by = call->function->name;
    if (event == STRATA_EVENT_COMPLETED)
        print_operation(operation, life, call);
    alive += (event == STRATA_EVENT_CREATED) - (event == STRATA_EVENT_RELEASED);
}

static unsigned all_events(const strata_signature_t *function)
{
    (void)function;
    return ~0U;
}

static void print_pending(const strata_operation_t *operation, void *call)
{
    fprintf(file, "pending in %s: %s\n", (const char *)call, operation->function->name);
}

static int list_pending(strata_call_t *call, const strata_link_t *next)
{
    operations->each_pending(print_pending, (void *)call->function->name);
    return strata_call_proceed(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    bool lists = function->kind == STRATA_KIND_CANCEL || function->kind == STRATA_KIND_FINALIZE;
    return lists ? list_pending : NULL;
}

static strata_status_t observer_open(strata_instance_t *self, const void *config)
{
    static const strata_observer_t observer = {sizeof(observer), hook_for, all_events, notify,
                                               sizeof(life_t)};
    (void)config;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    return status == STRATA_OK ? operations->observe(self, &observer, NULL) : status;
}

static void observer_start(void)
{
    char name[32];
    snprintf(name, sizeof(name), "observed.%d", strata_world_rank());
    file = fopen(name, "w");
}

static void observer_close(void)
{
    if (file != NULL)
        fprintf(file, "alive at the end: %ld\n", (long)alive);
}

STRATA_MODULE(observer, .needs = "operations", .open = observer_open, .start = observer_start,
              .close = observer_close);
