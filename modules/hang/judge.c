/* Decides from all nodes' pulses whether the job is hung. Clocks are never compared: a node is
 * believed only if its pulses beat between two readings in which nothing else has changed. */
#include "node.h"

#include <sys/param.h>

enum {
    MOST_NODES = 1 << 17 /* the memory of those that a job lacks is never touched */
};

typedef struct node_reading {
    uint64_t beats;
    uint32_t accounted, absent, finished;
    bool still;
} node_reading_t;

typedef struct reading {
    uint64_t digest; /* changes if any process moves, or is alive and not idle */
    uint64_t accounted, absent;
    size_t nodes;
    bool unsure;
    bool unrecorded;
    bool awaited;
    bool past_start;
    node_reading_t node;
} reading_t;

static struct {
    uint64_t beats;
    bool heard;
} nodes[MOST_NODES];

static void read_pulse(const pulse_t *pulse, void *context)
{
    reading_t *reading = context;
    node_reading_t *node = &reading->node;
    bool at_rest = pulse->flags & (PULSE_IDLE | PULSE_FINISHED);
    reading->digest +=
        pulse_mix(pulse_mix(pulse->pid, pulse->moves), at_rest ? 0 : pulse->stamp_ms);
    if (pulse->job != strata_world_identity())
        return;
    node->finished += (pulse->flags & PULSE_FINISHED) != 0;
    if (!(pulse->flags & PULSE_STILL))
        return;
    reading->awaited |= (pulse->flags & PULSE_WAITING) != 0;
    reading->past_start |= !(pulse->flags & PULSE_STARTING);
    /* The latest to speak knows best, and has heard of those that fell silent. */
    if (pulse->stamp_ms > node->beats)
        *node = (node_reading_t){pulse->stamp_ms, pulse->accounted, pulse->absent, node->finished,
                                 true};
}

/* A pulse that lags behind its node's latest is of a process that has stopped. */
static void find_unrecorded(const pulse_t *pulse, void *context)
{
    reading_t *reading = context;
    reading->unrecorded |= pulse->job == strata_world_identity() &&
                           !(pulse->flags & (PULSE_DECLARED | PULSE_FINISHED)) &&
                           pulse->stamp_ms + NODE_SILENCE_MS > reading->node.beats;
}

static void read_node(int fd, void *context)
{
    reading_t *reading = context;
    const node_reading_t *node = &reading->node;
    reading->node = (node_reading_t){0};
    if (reading->nodes == MOST_NODES || !pulse_each(fd, read_pulse, reading) ||
        (node->still && !pulse_each(fd, find_unrecorded, reading))) {
        reading->unsure = true;
        return;
    }
    size_t index = reading->nodes++;
    nodes[index].heard |= nodes[index].beats != 0 && node->beats > nodes[index].beats;
    nodes[index].beats = node->beats;
    reading->accounted += !node->still ? node->finished : nodes[index].heard ? node->accounted : 0;
    reading->absent += node->absent;
}

static void forget_nodes(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        nodes[i].heard = false;
        nodes[i].beats = 0;
    }
}

judgement_t judge_step(bool restart)
{
    static uint64_t digest;
    static size_t node_count;
    if (restart)
        forget_nodes(node_count);
    reading_t reading = {0};
    bool whole =
        pulse_each_file(node_directory(), O_RDONLY, read_node, &reading) && !reading.unsure;
    bool changed = reading.digest != digest;
    node_count = MAX(node_count, reading.nodes);
    digest = whole ? reading.digest : digest;
    if (!whole || changed) {
        forget_nodes(node_count);
        return (judgement_t){.moved = whole};
    }
    uint64_t known = reading.accounted + (reading.past_start ? 0 : reading.absent);
    if (known != (uint64_t)MAX(strata_world_size(), 1))
        return (judgement_t){0};
    return (judgement_t){reading.unrecorded ? VERDICT_HUNG : VERDICT_RECORDED, false,
                         reading.awaited};
}
