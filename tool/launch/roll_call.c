/* A node is asked once, and is not read again once it has answered or fallen silent. */
#include "tool/launch/roll_call.h"

#include "record/pulse.h"
#include "tool/report/base/map.h"

#include <sys/param.h>
#include <time.h>

enum {
    STEP_MS = 100,
    SILENCE_MS = 3000, /* from all of a node that have not answered, after which they will not */
    PATIENCE_MS = 30000,
    FILES_PER_STEP = 64, /* a round of more is followed by a longer pause */
    LONGEST_STEP_MS = 1000,
};

typedef struct node {
    uint64_t order;
    uint64_t beats; /* of those that have not answered */
    unsigned silent_ms;
    bool asked, done;
    roll_call_t answers;
} node_t;

typedef struct call {
    pulse_orders_t orders;
    map_t nodes; /* of node_t, by the file's name */
    unsigned step_ms, open;
    bool last;
} call_t;

static void hear(const pulse_t *pulse, void *context)
{
    node_t *node = context;
    if (pulse->sampled == node->order) {
        node->answers.answered++;
    } else if (!(pulse->flags & PULSE_FINISHED)) {
        node->beats += pulse->stamp_ms;
        ranks_add(&node->answers.awaited, pulse->rank);
    }
}

static void hear_node(int fd, node_t *node, const call_t *call)
{
    uint64_t beats = node->beats;
    ranks_free(&node->answers.awaited);
    node->answers = (roll_call_t){0};
    node->beats = 0;
    bool whole = pulse_each(fd, hear, node);
    node->silent_ms = node->beats == beats ? node->silent_ms + call->step_ms : 0;
    node->done = (whole && node->beats == 0) || node->silent_ms >= SILENCE_MS || call->last;
}

static bool call_node(int folder, const char *name, void *context)
{
    static const pulse_orders_t none;
    call_t *call = context;
    node_t *node = map_get(&call->nodes, name, strlen(name), sizeof(*node), NULL);
    int fd = node->done ? -1 : pulse_open(folder, name, O_RDWR);
    if (fd < 0)
        return true;
    node->order = call->orders.sample;
    if (node->asked)
        hear_node(fd, node, call);
    /* It is repeated in case another party has replaced it, and withdrawn so that no process which
     * starts later takes it as its own. */
    node->asked =
        pulse_write_order(fd, node->done || call->last ? &PULSE_ORDER(none, sample)
                                                       : &PULSE_ORDER(call->orders, sample));
    call->open += node->asked && !node->done;
    close(fd);
    return true;
}

roll_call_t roll_call(const char *directory)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    call_t call = {.orders.sample = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec};
    for (unsigned waited = 0;; waited += call.step_ms) {
        call.last = waited >= PATIENCE_MS;
        call.open = 0;
        pulse_each_file(directory, &(off_t){0}, call_node, &call);
        /* A job that has only just begun has no pulses yet. */
        if (call.last || (call.open == 0 && (call.nodes.count > 0 || waited >= SILENCE_MS)))
            break;
        call.step_ms = MIN(STEP_MS * (1 + call.open / FILES_PER_STEP), LONGEST_STEP_MS);
        usleep(call.step_ms * 1000);
    }
    roll_call_t all = {0};
    for (size_t i = 0; i < call.nodes.count; i++) {
        node_t *node = map_at(&call.nodes, i);
        all.answered += node->answers.answered;
        ranks_pile_all(&all.awaited, &node->answers.awaited);
        ranks_free(&node->answers.awaited);
    }
    ranks_sort(&all.awaited);
    map_free(&call.nodes);
    return all;
}
