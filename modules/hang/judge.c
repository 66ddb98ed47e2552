/* The judge goes round the pulse files, and stays at a node for as long as that one works. So a
 * job that is not hung costs it one file a step.
 *
 * Clocks are never compared: a node is believed only if its pulses beat between two readings, and
 * nothing else has changed anywhere since the first. */
#include "judge.h"

#include <strata/hash.h>
#include <sys/param.h>

enum {
    MOST_NODES = 1 << 17, /* the memory of those that a job lacks is never touched */
    HASTY_ROUNDS = 8,
};

typedef struct reading {
    uint64_t job;
    uint64_t digest; /* changes if any process moves, or is alive and not idle */
    uint64_t beats;
    uint32_t accounted, absent, finished, members;
    bool still;
    bool restless; /* some process is at work, or has died at it */
    bool unrecorded, awaited, past_start;
} reading_t;

typedef struct memory {
    uint64_t digest, changed_ms;
    uint64_t beats, era; /* when it was first read in that era */
} memory_t;

static memory_t nodes[MOST_NODES];

static struct {
    size_t known;
    uint64_t era; /* counts the changes */
    unsigned dull_rounds;
    bool met_dead; /* files of an earlier launch look restless too, and there may be thousands */
} past;

typedef struct round {
    off_t position;
    size_t index;
    uint64_t accounted, absent, members;
    bool changed, unrecorded, awaited, past_start;
} round_t;

static round_t tour;

static struct {
    pulse_order_t order;
    off_t position;
    bool pending;
} post;

typedef struct step {
    const judge_case_t *matter;
    unsigned files_left;
    bool moved, staying;
} step_t;

static void read_pulse(const pulse_t *pulse, void *context)
{
    reading_t *node = context;
    bool at_rest = pulse->flags & (PULSE_IDLE | PULSE_FINISHED);
    node->digest += strata_mix(strata_mix(pulse->pid, pulse->moves), at_rest ? 0 : pulse->stamp_ms);
    node->restless |= !at_rest;
    if (pulse->job != node->job)
        return;
    node->members++;
    node->finished += (pulse->flags & PULSE_FINISHED) != 0;
    if (!(pulse->flags & PULSE_STILL))
        return;
    node->still = true;
    node->awaited |= (pulse->flags & PULSE_WAITING) != 0;
    node->past_start |= !(pulse->flags & PULSE_STARTING);
    /* The latest to speak knows best, and has heard of those that fell silent. */
    if (pulse->stamp_ms > node->beats) {
        node->beats = pulse->stamp_ms;
        node->accounted = pulse->accounted;
        node->absent = pulse->absent;
    }
}

/* A pulse that lags behind its node's latest is of a process that has stopped. */
static void find_unrecorded(const pulse_t *pulse, void *context)
{
    reading_t *node = context;
    node->unrecorded |= pulse->job == node->job &&
                        !(pulse->flags & (PULSE_DECLARED | PULSE_FINISHED)) &&
                        pulse->stamp_ms + PULSE_SILENCE_MS > node->beats;
}

static bool read_node(int folder, const char *name, reading_t *node)
{
    int fd = pulse_open(folder, name, O_RDONLY);
    if (fd < 0)
        return false;
    bool whole =
        pulse_each(fd, read_pulse, node) && (!node->still || pulse_each(fd, find_unrecorded, node));
    close(fd);
    return whole;
}

/* Returns whether the node may be at work. */
static bool remember(const reading_t *node, memory_t *memory, step_t *step)
{
    uint64_t now_ms = step->matter->now_ms;
    bool is_new = tour.index == past.known;
    past.known += is_new;
    if (is_new || memory->digest != node->digest) {
        *memory =
            (memory_t){.digest = node->digest, .changed_ms = is_new && past.met_dead ? 0 : now_ms};
        past.era++;
        step->moved = tour.changed = true;
    }
    if (memory->era != past.era) {
        memory->era = past.era;
        memory->beats = node->beats;
    }
    if (!node->restless || node->still)
        return false;
    bool lives = memory->changed_ms != 0 && now_ms - memory->changed_ms < PULSE_SILENCE_MS;
    past.met_dead |= !lives;
    return lives;
}

static bool hear_node(int folder, const char *name, void *context)
{
    step_t *step = context;
    reading_t node = {.job = step->matter->job};
    if (step->files_left == 0)
        return false;
    step->files_left--;
    step->staying = tour.index == MOST_NODES || !read_node(folder, name, &node) ||
                    remember(&node, &nodes[tour.index], step);
    if (step->staying)
        return false;
    uint64_t beats = nodes[tour.index++].beats;
    bool heard = beats != 0 && node.beats > beats;
    if (beats == 0)
        nodes[tour.index - 1].beats = node.beats;
    tour.accounted += !node.still ? node.finished : heard ? node.accounted : 0;
    tour.absent += node.absent;
    tour.members += node.members;
    tour.unrecorded |= node.unrecorded;
    tour.awaited |= node.awaited;
    tour.past_start |= node.past_start;
    return true;
}

static bool deliver(int folder, const char *name, void *files_left)
{
    if (*(unsigned *)files_left == 0)
        return false;
    --*(unsigned *)files_left;
    return pulse_deliver(folder, name, &post.order);
}

static void go_on_delivering(const char *directory, unsigned files)
{
    post.pending = !pulse_each_file(directory, &post.position, deliver, &files);
}

void judge_order(const char *directory, pulse_order_t order)
{
    post.order = order;
    post.position = 0;
    go_on_delivering(directory, JUDGE_IDLE_FILES);
}

static judgement_t conclude(const round_t *round, uint64_t size)
{
    judgement_t judgement = {.awaited = round->awaited};
    if (round->accounted + (round->past_start ? 0 : round->absent) == size)
        judgement.verdict = round->unrecorded ? VERDICT_HUNG : VERDICT_RECORDED;
    else if (round->past_start && round->accounted == round->members && round->members < size)
        judgement.unseen = size - round->members;
    return judgement;
}

judgement_t judge_step(const judge_case_t *matter)
{
    if (matter->restart) {
        past.known = past.dull_rounds = 0;
        past.met_dead = post.pending = false;
        tour = (round_t){0};
    }
    bool hasty = past.dull_rounds < HASTY_ROUNDS;
    step_t step = {matter, hasty ? JUDGE_HASTY_FILES : JUDGE_IDLE_FILES, false, false};
    if (post.pending) {
        go_on_delivering(matter->directory, step.files_left);
        return (judgement_t){.hasty = hasty};
    }
    bool whole = pulse_each_file(matter->directory, &tour.position, hear_node, &step);
    past.dull_rounds = step.moved ? 0 : MIN(past.dull_rounds + whole, HASTY_ROUNDS);
    if (!whole)
        return (judgement_t){.moved = step.moved, .hasty = hasty && step.files_left == 0};
    round_t round = tour;
    tour = (round_t){0};
    return round.changed ? (judgement_t){.moved = step.moved} : conclude(&round, matter->size);
}
