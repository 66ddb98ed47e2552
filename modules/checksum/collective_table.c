/* Finds checks by their keys, and keeps their number and memory bounded. */
#include "collective_state.h"

#include "checksum.h"

enum {
    BUCKETS = 1024,
    MOST_IDLE = 16384,    /* checks in each queue */
    BACKLOG_OPERANDS = 8, /* the memory of all checks, in operands of the largest size */
    LEAST_BACKLOG = 64 << 20,
};

static LIST_HEAD(, check) buckets[BUCKETS];
static size_t count;
static uint64_t ticks;

/* The checks that are not active: those that this rank has yet to start, and those that it has
 * completed. Under one limit, each that had lost its parcels would push out the next one's. */
static struct queue {
    TAILQ_HEAD(, check) checks;
    size_t count;
} early = {TAILQ_HEAD_INITIALIZER(early.checks), 0},
  late = {TAILQ_HEAD_INITIALIZER(late.checks), 0};

check_t *table_get(check_key_t key)
{
    size_t bucket = (key.comm + key.number + 31 * (uint64_t)key.round) % BUCKETS;
    for (check_t *check = LIST_FIRST(&buckets[bucket]); check; check = LIST_NEXT(check, bucket))
        if (check->key.comm == key.comm && check->key.number == key.number &&
            check->key.round == key.round)
            return check;

    check_t *check = pool_take(sizeof(*check));
    if (check == NULL)
        return NULL;
    *check = (check_t){.key = key, .active = true};
    LIST_INSERT_HEAD(&buckets[bucket], check, bucket);
    table_set_active(check, false);
    count++;
    return check;
}

void table_set_active(check_t *check, bool active)
{
    struct queue *queue = check->plan == NULL ? &early : &late;
    check->active = active;
    check->idle_since = ticks++;
    if (active) {
        TAILQ_REMOVE(&queue->checks, check, age);
        queue->count--;
    } else {
        TAILQ_INSERT_TAIL(&queue->checks, check, age);
        queue->count++;
    }
}

void table_settle(check_t *check)
{
    if (check->plan != NULL && check->counted)
        check->plan->group->unsettled--;
    check->counted = false;
}

static void release_parcels(check_t *check)
{
    parcel_release(check->sent);
    parcel_release(check->received);
    parcel_release(check->above);
    for (int i = 0; i < FAN; i++)
        parcel_release(check->below[i]);
    for (int i = 0; i < 2 * FAN; i++)
        parcel_release(check->across[i]);
    for (parcel_t *parcel = check->direct, *next; parcel != NULL; parcel = next) {
        next = parcel->next;
        parcel_release(parcel);
    }
}

void table_close(check_t *check)
{
    if (!check->closed) {
        check->closed = true;
        if (check->plan != NULL && !check->judged)
            tally_add(&checksum.collectives, false);
        table_settle(check);
        table_set_active(check, true);
        LIST_REMOVE(check, bucket);
        count--;
        release_parcels(check);
        plan_release(check->plan);
    }
    if (check->sends == 0)
        pool_give(check);
}

static check_t *oldest_idle(void)
{
    check_t *one = TAILQ_FIRST(&early.checks), *other = TAILQ_FIRST(&late.checks);
    return one == NULL || (other != NULL && other->idle_since < one->idle_since) ? other : one;
}

void table_trim(bool all)
{
    size_t most_bytes = LEAST_BACKLOG + BACKLOG_OPERANDS * reduction_limit;
    while (early.count > MOST_IDLE)
        table_close(TAILQ_FIRST(&early.checks));
    while (late.count > MOST_IDLE)
        table_close(TAILQ_FIRST(&late.checks));
    while ((all || pool_bytes() > most_bytes) && oldest_idle() != NULL)
        table_close(oldest_idle());
}

size_t table_size(void)
{
    return count;
}
