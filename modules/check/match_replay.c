/* Keeps the steps that this rank has yet to replay, and the tokens that have come early. */
#include "match_replay.h"

#include "match_table.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 1 << 15,
    MOST_TOKENS = 1 << 16,
    LAGGING = 32, /* steps */
    BEHIND = 256, /* from here on, probes go out sooner */
    FAR_BEHIND = 2048,
    STANDSTILL = 100 * MILLISECOND,
    LAST_WORDS = 500 * MILLISECOND,
    ALLOWANCE = 250 * MILLISECOND, /* for all standstills, and one part in SHARE of the run */
    SHARE = 50,
};

static step_t *steps;
static uint64_t capacity, head = 1, tail = 1;
static bool ending;

/* A token is here if it has come or has been forgone, but not both. */
static match_table_t tokens;

static struct {
    uint64_t position, polls;
} stuck;

uint64_t replay_head(void)
{
    return head;
}

uint64_t replay_tail(void)
{
    return tail;
}

const step_t *replay_step(uint64_t position)
{
    return &steps[position & (capacity - 1)];
}

bool replay_is_ending(void)
{
    return ending;
}

void replay_forgo(token_t token)
{
    if (match_table_take(&tokens, token) != NULL)
        return;
    if (tokens.count == MOST_TOKENS)
        match_table_clear(&tokens);
    match_table_put(&tokens, token, &tokens);
}

static void give(token_t token)
{
    if (token != 0)
        note_send(token_peer(token), NOTE_TOKEN, &token, sizeof(token));
}

static bool take(const step_t *step)
{
    if (step->kind == STEP_GIVE) {
        give(step->token);
        return true;
    }
    if (match_table_take(&tokens, step->token) != NULL)
        return true;
    if (step->kind != STEP_FORGONE &&
        (step->kind > STEP_COLLECTIVE || !match_habit(step->place.site->number)->excused))
        return false;
    replay_forgo(step->token);
    return true;
}

static void work_off(void)
{
    while (head < tail && take(replay_step(head)))
        head++;
}

void replay_skip(void)
{
    replay_forgo(replay_step(head++)->token);
    work_off();
}

/* One rank that does not answer may be all that holds the replay up. If it is slow as a whole, a
 * part is given up at once, which leaves the probes time to work on the rest. */
static void shed(void)
{
    static uint64_t last;
    uint64_t kept = tail - last < capacity / 8 ? capacity / 4 * 3 : capacity - 1;
    while (head < tail && tail - head > kept)
        replay_skip();
    last = tail;
}

static STRATA_COLD void make_room(void)
{
    uint64_t larger = capacity > 0 ? 2 * capacity : 64;
    step_t *moved = larger <= MOST_STEPS ? malloc(larger * sizeof(*moved)) : NULL;
    if (moved == NULL) {
        shed();
        return;
    }
    for (uint64_t position = head; position < tail; position++)
        moved[position & (larger - 1)] = *replay_step(position);
    free(steps);
    steps = moved;
    capacity = larger;
}

uint64_t replay_add(step_t step)
{
    if (head == tail && take(&step)) {
        head++;
        return tail++;
    }
    if (strata_unlikely(tail - head == capacity))
        make_room();
    if (steps == NULL)
        return head = ++tail;
    step.thread = match_thread();
    steps[tail++ & (capacity - 1)] = step;
    if (head == tail - 1)
        work_off();
    return tail - 1;
}

void replay_matched(uint64_t start, token_t token, uint64_t comm, int tag)
{
    if (start < head || steps == NULL) {
        give(token);
        return;
    }
    step_t *step = &steps[start & (capacity - 1)];
    step->token = token;
    step->comm = comm;
    step->tag = tag;
}

/* Most waits end by themselves, so a probe goes out only after some polls, and ever more rarely. */
void replay_advance(void)
{
    work_off();
    if (head == tail)
        return;
    stuck.polls = stuck.position == head ? stuck.polls + 1 : 1;
    stuck.position = head;
    bool due =
        stuck.polls >= (tail - head > BEHIND ? 4 : 16) && (stuck.polls & (stuck.polls - 1)) == 0;
    if (ending ? stuck.polls == 1 : due)
        cycle_seek();
}

bool replay_lags(void)
{
    return tail - head > LAGGING;
}

typedef struct ration {
    int64_t began, wasted;
    uint64_t next_try;
} ration_t;

/* The rank that is needed may be computing, or inside the library, so waiting in vain is rationed.
 */
static STRATA_COLD void catch_up(ration_t *ration)
{
    int64_t since = match_now(), waited = 0;
    ration->began = ration->began != 0 ? ration->began : since;
    bool affordable = ration->wasted < ALLOWANCE + (since - ration->began) / SHARE;
    while (affordable && replay_lags() && waited < STANDSTILL) {
        uint64_t before = head;
        match_idle(waited);
        int64_t now = match_now();
        since = head != before ? now : since;
        waited = now - since;
    }
    ration->wasted += waited;
    ration->next_try = replay_lags() ? tail + FAR_BEHIND / 2 : 0;
}

void replay_catch_up(bool together)
{
    static ration_t rations[2];
    if (tail - head >= (together ? BEHIND : FAR_BEHIND) && tail >= rations[together].next_try)
        catch_up(&rations[together]);
}

void replay_last_words(void)
{
    for (int64_t start = match_now(), waited = 0; head < tail && waited < LAST_WORDS;
         waited = match_now() - start)
        match_idle(waited);
}

void replay_count(census_t *own)
{
    own->steps_done = (int64_t)head;
    own->steps_left = (int64_t)(tail - head);
}

void replay_finish(census_t total)
{
    ending = true;
    for (int64_t done = -1; total.steps_left > 0 && total.steps_done != done;) {
        done = total.steps_done;
        stuck.position = 0;
        total = notes_settle(replay_count);
    }
}

/* The head is a need that is not met, whenever a probe is read. */
static void read_token(int from, const void *note)
{
    token_t token = token_from(from, *(const token_t *)note);
    cycle_token_came(token);
    if (head < tail && replay_step(head)->token == token)
        head++;
    else
        replay_forgo(token);
    work_off();
}

/* The token will never come. */
static void read_pardon(int from, const void *note)
{
    if (head < tail && replay_step(head)->token == token_from(from, *(const token_t *)note))
        replay_skip();
}

static void read_excuse(int from, const void *note)
{
    (void)from;
    match_habit(*(const uint32_t *)note)->excused = true;
    work_off();
}

void replay_open(void)
{
    notes_listen(NOTE_TOKEN, read_token);
    notes_listen(NOTE_PARDON, read_pardon);
    notes_listen(NOTE_EXCUSE, read_excuse);
    cycle_open();
}
