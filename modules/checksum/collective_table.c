/* Finds checks by their keys, and keeps their number and memory bounded. */
#include "collective_state.h"

#include "checksum.h"

enum {
    BUCKETS = 1024,
    MOST_IDLE = 16384,    /* checks that wait for other ranks, or for this one to start them */
    BACKLOG_OPERANDS = 8, /* their memory, in operands of the largest size */
    LEAST_BACKLOG = 64 << 20,
};

static LIST_HEAD(, check) buckets[BUCKETS];
static TAILQ_HEAD(, check) idle = TAILQ_HEAD_INITIALIZER(idle);
static size_t idle_count, count;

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
    check->active = active;
    if (active) {
        TAILQ_REMOVE(&idle, check, age);
        idle_count--;
    } else {
        TAILQ_INSERT_TAIL(&idle, check, age);
        idle_count++;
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

void table_trim(bool all)
{
    size_t most_bytes = LEAST_BACKLOG + BACKLOG_OPERANDS * reduction_limit;
    while (idle_count > 0 && (all || idle_count > MOST_IDLE || pool_bytes() > most_bytes))
        table_close(TAILQ_FIRST(&idle));
}

size_t table_size(void)
{
    return count;
}
