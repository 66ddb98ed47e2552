/* Finds cycles in the replay by chasing edges. A probe goes to the rank that owes the token, which
 * passes it on only if the step that gives that token lies behind its own head. Of a cycle's
 * probes, only that of the rank with the best claim to the blame comes home. */
#include "match_inbox.h"
#include "match_replay.h"
#include "match_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_HOPS = 160,
    HOPS_IN_TEXT = 4,
};

/* A rank's head. */
typedef struct hop {
    strata_shared_location_t where;
    int32_t rank;
    uint32_t site;
    uint16_t function;
    uint8_t kind;
    uint8_t relays; /* it has entered the collective in which the rank before it waits */
    uint32_t unused;
} hop_t;

typedef struct probe {
    token_t token;     /* that the last hop needs */
    uint64_t position; /* of the first hop's head */
    int32_t length;    /* of the path, whose first hops are listed */
    int16_t doubtful;  /* a wildcard, a poll or another thread might get the ranks out */
    int16_t unmatched; /* the first hop's message has no receive so far */
    hop_t hops[MOST_HOPS];
} probe_t;

_Static_assert(sizeof(probe_t) <= NOTE_LIMIT, "a probe is one note");

/* Cycles that count once their message is received. If it never is, that is the better finding. */
static match_table_t suspended;

static int listed(const probe_t *probe)
{
    return probe->length < MOST_HOPS ? probe->length : MOST_HOPS;
}

static size_t size_of(const probe_t *probe)
{
    return offsetof(probe_t, hops) + (size_t)listed(probe) * sizeof(hop_t);
}

static void pass_on(probe_t *probe, bool relays)
{
    const step_t *head = replay_step(replay_head());
    if (probe->length < MOST_HOPS)
        probe->hops[probe->length] =
            (hop_t){.where = strata_location_share(head->place.site->location),
                    .rank = strata_world_rank(),
                    .site = head->place.site->number,
                    .function = match_number(head->place.function),
                    .kind = (uint8_t)head->kind,
                    .relays = relays};
    probe->length++;
    probe->token = head->token;
    note_send(token_peer(head->token), NOTE_PROBE, probe, size_of(probe));
}

void cycle_seek(void)
{
    if (replay_step(replay_head())->kind > STEP_COLLECTIVE && !replay_is_ending())
        return;
    probe_t probe;
    memset(&probe, 0, offsetof(probe_t, hops));
    probe.position = replay_head();
    pass_on(&probe, false);
}

static void describe(const strata_related_t *calls, size_t count, int length, char *text,
                     size_t size)
{
    size_t used = 0;
    for (size_t i = 0; i < count && i < HOPS_IN_TEXT && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, "rank %d in %s %s ", calls[i].rank,
                                 calls[i].call, i == 0 ? "waits for" : "and that for");
    if (used < size && length > HOPS_IN_TEXT)
        snprintf(text + used, size - used, "others, in a cycle of %d ranks", length);
    else if (used < size)
        snprintf(text + used, size - used, length == 1 ? "itself" : "rank %d", calls[0].rank);
}

static void report(const probe_t *probe)
{
    strata_related_t calls[MOST_HOPS];
    size_t count = 0;
    for (const hop_t *hop = probe->hops; hop < probe->hops + listed(probe); hop++)
        if (!hop->relays)
            calls[count++] =
                (strata_related_t){hop->rank, match_function(hop->function)->name, hop->where};
    if (count == 0)
        return;
    char cycle[512];
    describe(calls, count, probe->length - listed(probe) + (int)count, cycle, sizeof(cycle));
    bool sends = probe->hops[0].kind == STEP_SEND;
    match_report(&(charge_t){"deadlock",
                             sends ? "needs-buffering" : "needs-loose-collective",
                             STRATA_WARNING,
                             calls,
                             count,
                             count,
                             {{0}}},
                 "this can deadlock, and went on only because the library %s: without that, %s",
                 sends ? "buffered a send" : "let a rank leave a collective early", cycle);
}

static void suspend(const probe_t *probe, token_t token)
{
    probe_t *copy = malloc(sizeof(*copy));
    if (copy != NULL && match_table_put(&suspended, token, memcpy(copy, probe, size_of(probe))))
        return;
    free(copy);
}

void cycle_token_came(token_t token)
{
    probe_t *probe = suspended.count > 0 ? match_table_take(&suspended, token) : NULL;
    if (strata_likely(probe == NULL))
        return;
    report(probe);
    free(probe);
}

/* A loop would meet the cycle in every turn, so its calls are let through from now on. */
static void conclude(const probe_t *probe)
{
    const step_t *head = replay_step(replay_head());
    if (!probe->doubtful && head->kind <= STEP_COLLECTIVE) {
        if (probe->unmatched)
            suspend(probe, head->token);
        else
            report(probe);
        match_habit(head->place.site->number)->excused = true;
        for (const hop_t *hop = probe->hops + 1; hop < probe->hops + listed(probe); hop++)
            if (hop->kind == head->kind && !hop->relays && !probe->unmatched)
                note_send(hop->rank, NOTE_EXCUSE, &hop->site, sizeof(hop->site));
    }
    replay_skip();
}

static const step_t *find_debt(token_t token)
{
    for (uint64_t position = replay_head(); position < replay_tail(); position++)
        if (replay_step(position)->token == token && replay_step(position)->kind == STEP_GIVE)
            return replay_step(position);
    return NULL;
}

/* Whether a wildcard that is open in the replay could take the message, as it did another. */
static bool has_rival(const step_t *start)
{
    for (uint64_t position = replay_head(); position < replay_tail(); position++) {
        const step_t *step = replay_step(position);
        if (step->posted != 0 && step->posted < replay_head() && step->comm == start->comm &&
            (step->tag == MPI_ANY_TAG || step->tag == start->tag))
            return true;
    }
    return false;
}

static bool has_been_here(const probe_t *probe)
{
    for (int i = 0; i < listed(probe); i++)
        if (probe->hops[i].rank == strata_world_rank())
            return true;
    return probe->length > strata_world_size();
}

static void follow(probe_t *probe, const step_t *debt)
{
    static uint64_t prompted;
    const step_t *head = replay_step(replay_head());
    hop_t *first = probe->hops;
    if (head->kind == STEP_LOOSE || head->thread != debt->thread ||
        (token_kind(debt->token) == TOKEN_POSTED && has_rival(debt)))
        probe->doubtful = true;
    bool relays = head->kind == STEP_COLLECTIVE && token_kind(debt->token) >= TOKEN_ENTERED &&
                  (uint32_t)debt->token == (uint32_t)head->token;
    if (first->rank == strata_world_rank()) {
        first->relays = relays;
        if (probe->position == replay_head())
            conclude(probe);
    } else if (head->kind < first->kind ||
               (head->kind == first->kind && strata_world_rank() < first->rank)) {
        if (prompted != replay_head())
            cycle_seek();
        prompted = replay_head();
    } else if (!has_been_here(probe)) {
        pass_on(probe, relays);
    }
}

static void read_probe(int from, const void *note)
{
    probe_t probe;
    memcpy(&probe, note, size_of(note));
    step_t future = {.token = token_from(from, probe.token)};
    const step_t *debt = find_debt(future.token);
    if (debt != NULL) {
        follow(&probe, debt);
    } else if (replay_is_ending()) {
        note_send(from, NOTE_PARDON, &future.token, sizeof(future.token));
    } else if (probe.length == 1 && token_kind(future.token) == TOKEN_POSTED && !match.threads &&
               replay_head() < replay_tail() &&
               inbox_has_no_receive(from, (uint32_t)future.token, &future.comm, &future.tag)) {
        probe.unmatched = true;
        future.thread = replay_step(replay_head())->thread;
        follow(&probe, &future);
    }
}

void cycle_open(void)
{
    notes_listen(NOTE_PROBE, read_probe);
}
