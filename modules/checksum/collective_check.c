/* Starts and ends checks, and decides when the channel is polled and for how long. */
#include "collective_state.h"

#include "checksum.h"
#include "collective_channel.h"
#include "collective_report.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <strata/clock.h>
#include <strata/hash.h>
#include <string.h>
#include <time.h>

enum {
    FAR_AHEAD = 128,   /* unsettled checks on one communicator */
    SPINS = 64,        /* idle polls before the processor is given up */
    MOST_POLLS = 1024, /* so that a flood of letters does not keep a rank for ever */
};

#define MILLISECOND INT64_C(1000000)
#define VERDICT_PATIENCE (1000 * MILLISECOND)
#define BACKLOG_PATIENCE MILLISECOND

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char mailer; /* stands for a check, as the sender of letters */

static void arrived(parcel_t *parcel)
{
    bool is_letter = parcel->envelope.route == ROUTE_LETTER;
    if (is_letter && checksum.examiner != NULL)
        checksum.examiner->letter(parcel->data, parcel->bytes);
    check_t *check = is_letter ? NULL : table_get(parcel->envelope.key);
    if (check == NULL) {
        parcel_release(parcel);
        return;
    }
    relay_accept(check, parcel);
    relay_advance(check);
    table_trim(false);
}

static void sent(void *sender)
{
    if (sender == &mailer)
        return;
    check_t *check = sender;
    check->sends--;
    (check->closed ? table_close : relay_advance)(check);
}

void checks_open(strata_instance_t *self)
{
    static const channel_client_t client = {arrived, sent};
    channel_open(self, &client);
}

bool checks_enrol(group_t *group, plan_t *plan)
{
    pthread_mutex_lock(&lock);
    bool ready = channel_ready();
    uint32_t number = group->calls++;
    if (plan != NULL) {
        plan->key = (check_key_t){plan->comm->identity, number, 0};
        plan->accord.history = group->history;
        uint64_t root = plan->comm->inter ? 0 : (uint64_t)plan->root;
        group->history += strata_mix(strata_mix(number, plan->function->kind), root);
    }
    pthread_mutex_unlock(&lock);
    return ready;
}

/* A sum, because ranks learn of the failures of nonblocking calls in different orders. */
void checks_note_failure(const plan_t *plan)
{
    pthread_mutex_lock(&lock);
    plan->group->history += strata_mix(plan->key.number, plan->key.round);
    pthread_mutex_unlock(&lock);
}

check_t *check_start(plan_t *plan)
{
    parcel_t *evidence = evidence_sent(plan);
    pthread_mutex_lock(&lock);
    plan->key.round++;
    check_t *check = evidence != NULL && channel_ready() ? table_get(plan->key) : NULL;
    if (check == NULL || check->plan != NULL) {
        pthread_mutex_unlock(&lock);
        parcel_release(evidence);
        return NULL;
    }
    atomic_fetch_add(&plan->holders, 1);
    table_set_active(check, true);
    check->plan = plan;
    check->sent = evidence;
    check->verdict = plan->accord;
    check->verdict.flags |= plan->group->tainted ? ACCORD_ASTRAY : 0;
    check->counted = plan->function->mode != STRATA_MODE_PERSISTENT;
    plan->group->unsettled += check->counted;
    relay_start(check);
    relay_advance(check);
    pthread_mutex_unlock(&lock);
    if (checksum.examiner != NULL)
        checksum.examiner->collective_starting(check_cause(plan->key));
    return check;
}

/* Whether the program gets the chance to change a send buffer that the library must leave alone. */
static bool is_exposed(const plan_t *plan)
{
    return plan->function->mode != STRATA_MODE_BLOCKING && !plan->in_place;
}

void check_started(check_t *check)
{
    if (is_exposed(check->plan))
        check->fingerprint = evidence_fingerprint(check->plan);
}

/* A probe that finds nothing may have fetched what the next one will find. */
static void poll_while_busy(void)
{
    for (int misses = 0; misses < 2 && table_size() > 0;)
        misses = channel_poll() ? 0 : misses + 1;
}

void check_complete(check_t *check, bool succeeded)
{
    const plan_t *plan = check->plan;
    parcel_t *evidence = succeeded ? evidence_received(plan) : NULL;
    if (succeeded && is_exposed(plan) && evidence_fingerprint(plan) != check->fingerprint &&
        !evidence_unchanged(plan, check->sent))
        report_changed_in_flight(check->key);
    if (succeeded && checksum.examiner != NULL) {
        strata_collective_t collective = plan_collective(plan, check->key);
        checksum.examiner->collective_completed(&collective);
    }

    pthread_mutex_lock(&lock);
    check->received = evidence;
    table_set_active(check, false);
    relay_advance(check);
    poll_while_busy();
    table_trim(false);
    pthread_mutex_unlock(&lock);
}

/* True if it is still on its way. */
static bool send_letter(int world_rank, const void *bytes, size_t size)
{
    parcel_t *parcel = size <= INT_MAX - sizeof(envelope_t) ? parcel_new(size) : NULL;
    if (parcel == NULL)
        return false;
    parcel->envelope.route = ROUTE_LETTER;
    memcpy(parcel->data, bytes, size);
    bool goes_on = channel_ready() && channel_send(parcel, world_rank, &mailer);
    parcel_release(parcel);
    return goes_on;
}

void checks_mail(int world_rank, const void *bytes, size_t size)
{
    pthread_mutex_lock(&lock);
    /* A rank that only sends has no other chance to finish its earlier letters. */
    if (send_letter(world_rank, bytes, size))
        channel_poll();
    pthread_mutex_unlock(&lock);
}

void checks_reply(int world_rank, const void *bytes, size_t size)
{
    send_letter(world_rank, bytes, size);
}

void checks_poll(void)
{
    pthread_mutex_lock(&lock);
    for (int polls = 0; polls < MOST_POLLS && channel_ready() && channel_poll(); polls++)
        continue;
    pthread_mutex_unlock(&lock);
}

/* Polls until `done`, or until nothing has happened for `patience`. It lets other threads in. */
static bool poll_until(bool (*done)(const void *subject), const void *subject, int64_t patience)
{
    int64_t idle_since = 0;
    for (int idle = 0; !done(subject); idle += idle <= SPINS) {
        if (channel_poll())
            idle = 0;
        if (idle < SPINS)
            continue;
        idle_since = idle == SPINS ? (int64_t)strata_now_ns() : idle_since;
        int64_t waited = (int64_t)strata_now_ns() - idle_since;
        if (waited > patience)
            return false;
        pthread_mutex_unlock(&lock);
        if (waited > 10 * MILLISECOND)
            nanosleep(&(struct timespec){.tv_nsec = MILLISECOND / 10}, NULL);
        else
            sched_yield();
        pthread_mutex_lock(&lock);
    }
    return true;
}

typedef struct target {
    const group_t *group;
    unsigned unsettled;
} target_t;

static bool is_reached(const void *subject)
{
    const target_t *target = subject;
    return target->group->unsettled <= target->unsettled;
}

void checks_settle(group_t *group, bool synchronized)
{
    pthread_mutex_lock(&lock);
    if (synchronized && !group->impatient)
        group->impatient = !poll_until(is_reached, &(target_t){group, 0}, VERDICT_PATIENCE);
    else if (group->unsettled > FAR_AHEAD && !group->tainted)
        poll_until(is_reached, &(target_t){group, group->unsettled - 1}, BACKLOG_PATIENCE);
    pthread_mutex_unlock(&lock);
}

static bool is_empty(const void *unused)
{
    (void)unused;
    return table_size() == 0;
}

/* MPI_Abort may come from a signal handler that has interrupted a check. */
void checks_hurry(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    poll_until(is_empty, NULL, VERDICT_PATIENCE / 4);
    pthread_mutex_unlock(&lock);
}

static bool is_drained(const void *unused)
{
    (void)unused;
    return channel_drained();
}

void checks_finish(void)
{
    if (checksum.examiner != NULL)
        checksum.examiner->finishing();
    pthread_mutex_lock(&lock);
    poll_until(is_drained, NULL, INT64_MAX);
    table_trim(true);
    pthread_mutex_unlock(&lock);
}
