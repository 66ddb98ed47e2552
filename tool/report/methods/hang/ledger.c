/* Sets what each rank has sent against what its peers have received, and deals the rest out to the
 * receives that are posted. Where it cannot know, it takes a receive to be matched. */
#include "tool/report/methods/hang/ledger.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

static int by_channel(const void *a, const void *b)
{
    const channel_t *first = a, *second = b;
    if (first->receiver != second->receiver)
        return ORDER(first->receiver, second->receiver);
    if (first->sender != second->sender)
        return ORDER(first->sender, second->sender);
    return first->context != second->context ? ORDER(first->context, second->context)
                                             : ORDER(first->tag_class, second->tag_class);
}

static bool has_picture(const scene_t *scene, uint32_t rank)
{
    const actor_t *actor = scene_actor(scene, rank);
    return actor != NULL && actor->pose->stand_count > 0;
}

/* The job counts a blocking send when it returns. */
static void add_blocked_sends(const scene_t *scene, const actor_t *actor, channel_t **traffic,
                              size_t *count)
{
    for (size_t i = actor->first_need; i < actor->first_need + actor->pose->need_count; i++) {
        const need_t *need = &scene->needs[i];
        bool sends = need->want->kind == WAITS_SEND || need->want->kind == WAITS_SYNCHRONOUS_SEND;
        uint64_t tag = (uint64_t)need->tag;
        if (sends && need->want->blocking && need->peer >= 0 && need->tag >= 0)
            HEAP_PUSH(*traffic, *count) =
                (channel_t){.context = need->want->context,
                            .receiver = (uint32_t)need->peer,
                            .sender = actor->rank,
                            .tag_class = (uint32_t)(tag % WAITS_TAG_CLASSES),
                            .last_tag = WAITS_NONE, /* it is the latest */
                            .count = 1,
                            .tags = tag,
                            .squares = tag * tag,
                            .last_send = need->want->site};
    }
}

static void add_stray(ledger_t *ledger, const channel_t *traffic, size_t count)
{
    uint64_t sum = 0, tags = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += traffic[i].count;
        tags += traffic[i].tags;
        squares += traffic[i].squares;
    }
    if (sum == 0 && tags == 0 && squares == 0)
        return;
    stray_t stray = {.context = traffic->context,
                     .receiver = traffic->receiver,
                     .sender = traffic->sender,
                     .tag_class = traffic->tag_class,
                     .tag = WAITS_ANY,
                     .count = sum <= INT64_MAX ? sum : 0};
    /* The tags are equal if their variance is zero. */
    uint64_t mean = stray.count > 0 ? tags / sum : 0;
    if (stray.count > 0 && mean <= INT32_MAX && mean * sum == tags && mean * tags == squares)
        stray.tag = (int32_t)mean;
    for (size_t i = 0; i < count && stray.tag >= 0; i++) {
        bool latest = traffic[i].last_tag == WAITS_NONE && traffic[i].tags == mean;
        if (latest || (stray.send.call == NULL && traffic[i].last_tag == stray.tag))
            stray.send = traffic[i].last_send;
    }
    HEAP_PUSH(ledger->strays, ledger->count) = stray;
}

static void find_strays(ledger_t *ledger, const scene_t *scene)
{
    channel_t *traffic = NULL;
    size_t count = 0;
    for (size_t i = 0; i < scene->traffic.count; i++)
        HEAP_PUSH(traffic, count) = scene->traffic.channels[i];
    for (size_t i = 0; i < scene->actor_count; i++)
        add_blocked_sends(scene, &scene->actors[i], &traffic, &count);
    heap_sort(traffic, count, sizeof(*traffic), by_channel);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_channel(&traffic[first], &traffic[end]) == 0)
            end++;
        if (has_picture(scene, traffic[first].sender) &&
            has_picture(scene, traffic[first].receiver))
            add_stray(ledger, &traffic[first], end - first);
    }
    free(traffic);
}

static size_t lower_bound(const ledger_t *ledger, uint64_t key)
{
    size_t low = 0, high = ledger->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const stray_t *stray = &ledger->strays[middle];
        if (((uint64_t)stray->receiver << 32 | stray->sender) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t ledger_find(const ledger_t *ledger, uint32_t receiver, int32_t sender, stray_t **first)
{
    uint64_t key = (uint64_t)receiver << 32 | (sender >= 0 ? (uint32_t)sender : 0);
    size_t low = lower_bound(ledger, key);
    size_t high = lower_bound(ledger, key + (sender >= 0 ? 1 : (uint64_t)1 << 32));
    *first = low < high ? &ledger->strays[low] : NULL;
    return *first != NULL ? high - low : 0;
}

static bool may_match(const stray_t *stray, const need_t *need)
{
    if (stray->context != need->want->context)
        return false;
    if (need->tag < 0)
        return true;
    return stray->tag >= 0 ? stray->tag == need->tag
                           : stray->tag_class == (uint32_t)need->tag % WAITS_TAG_CLASSES;
}

/* Only a receive that can take no other message is sure to use one up. */
static bool claim(const ledger_t *ledger, uint32_t rank, const need_t *need)
{
    stray_t *strays;
    bool matched = false;
    for (size_t i = 0, count = ledger_find(ledger, rank, need->peer, &strays); i < count; i++) {
        stray_t *stray = &strays[i];
        if (!may_match(stray, need) || (stray->count > 0 && stray->claimed == stray->count))
            continue;
        matched = true;
        if (need->want->kind == WAITS_RECEIVE && need->peer >= 0 && need->tag >= 0 &&
            stray->tag >= 0)
            stray->claimed++;
        else
            stray->expected = true;
    }
    return matched;
}

typedef struct posted {
    uint64_t order;
    size_t need;
} posted_t;

static int by_order(const void *a, const void *b)
{
    const posted_t *first = a, *second = b;
    return first->order != second->order ? ORDER(first->order, second->order)
                                         : ORDER(first->need, second->need);
}

static void deal_out(ledger_t *ledger, const scene_t *scene, const actor_t *actor)
{
    posted_t *posted = NULL;
    size_t count = 0;
    for (size_t i = actor->first_need; i < actor->first_need + actor->pose->need_count; i++) {
        const need_t *need = &scene->needs[i];
        if ((need->want->kind == WAITS_RECEIVE || need->want->kind == WAITS_PROBE) &&
            need->peer != WAITS_NONE)
            HEAP_PUSH(posted, count) = (posted_t){need->number, i};
    }
    heap_sort(posted, count, sizeof(*posted), by_order);
    for (size_t i = 0; i < count; i++)
        ledger->matched[posted[i].need] = claim(ledger, actor->rank, &scene->needs[posted[i].need]);
    free(posted);
}

ledger_t ledger_balance(const scene_t *scene)
{
    ledger_t ledger = {.matched = heap_zeroed(scene->need_count * sizeof(bool))};
    find_strays(&ledger, scene);
    for (size_t i = 0; i < scene->actor_count && ledger.count > 0; i++)
        deal_out(&ledger, scene, &scene->actors[i]);
    return ledger;
}

bool ledger_has_taker(const ledger_t *ledger, uint32_t sender, const need_t *send)
{
    stray_t *strays;
    size_t count = ledger_find(ledger, (uint32_t)send->peer, (int32_t)sender, &strays);
    for (size_t i = 0; i < count; i++) {
        const stray_t *stray = &strays[i];
        if (!may_match(stray, send))
            continue;
        /* Messages do not overtake, and that of a blocking send is the last. */
        return stray->expected || stray->claimed >= (send->want->blocking ? stray->count : 1) ||
               stray->count == 0;
    }
    return true;
}

void ledger_free(ledger_t *ledger)
{
    free(ledger->strays);
    free(ledger->matched);
}
