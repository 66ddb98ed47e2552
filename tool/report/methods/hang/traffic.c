/* A hash table with linear probing, from which entries can be removed. */
#include "tool/report/methods/hang/traffic.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

static size_t home_of(const traffic_t *traffic, const channel_t *channel)
{
    uint64_t hash = ((uint64_t)channel->receiver << 32 | channel->sender) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32 ^ (channel->context + channel->tag_class)) * 0xd6e8feb86659fd93U;
    return (size_t)(hash >> 32) & (traffic->bucket_count - 1);
}

static bool is_same(const channel_t *a, const channel_t *b)
{
    return ((a->receiver ^ b->receiver) | (a->sender ^ b->sender) | (a->context ^ b->context) |
            (a->tag_class ^ b->tag_class)) == 0;
}

/* The bucket that holds the channel, or the empty one where it belongs. */
static size_t bucket_of(const traffic_t *traffic, const channel_t *channel)
{
    size_t at = home_of(traffic, channel);
    while (traffic->buckets[at] != 0 &&
           !is_same(&traffic->channels[traffic->buckets[at] - 1], channel))
        at = (at + 1) & (traffic->bucket_count - 1);
    return at;
}

static void grow(traffic_t *traffic)
{
    free(traffic->buckets);
    traffic->bucket_count = traffic->bucket_count > 0 ? 2 * traffic->bucket_count : 64;
    if (traffic->bucket_count > UINT32_MAX)
        heap_exhausted();
    traffic->buckets = heap_zeroed(traffic->bucket_count * sizeof(uint32_t));
    traffic->channels =
        heap_resize(traffic->channels, traffic->bucket_count / 2 * sizeof(channel_t));
    for (uint32_t i = 0; i < traffic->count; i++)
        traffic->buckets[bucket_of(traffic, &traffic->channels[i])] = i + 1;
}

/* Later entries move back into the gap, unless that is before their home. */
static void empty_bucket(traffic_t *traffic, size_t gap)
{
    size_t mask = traffic->bucket_count - 1;
    for (size_t at = (gap + 1) & mask; traffic->buckets[at] != 0; at = (at + 1) & mask) {
        size_t home = home_of(traffic, &traffic->channels[traffic->buckets[at] - 1]);
        if (((at - home) & mask) >= ((at - gap) & mask)) {
            traffic->buckets[gap] = traffic->buckets[at];
            gap = at;
        }
    }
    traffic->buckets[gap] = 0;
}

static void forget(traffic_t *traffic, size_t bucket)
{
    uint32_t number = traffic->buckets[bucket];
    const channel_t *last = &traffic->channels[--traffic->count];
    traffic->buckets[bucket_of(traffic, last)] = number;
    traffic->channels[number - 1] = *last;
    empty_bucket(traffic, bucket);
}

void traffic_add(traffic_t *traffic, const channel_t *channel)
{
    if (2 * traffic->count >= traffic->bucket_count)
        grow(traffic);
    size_t bucket = bucket_of(traffic, channel);
    if (traffic->buckets[bucket] == 0) {
        traffic->channels[traffic->count++] = *channel;
        traffic->buckets[bucket] = (uint32_t)traffic->count;
        return;
    }
    channel_t *sum = &traffic->channels[traffic->buckets[bucket] - 1];
    sum->count += channel->count;
    sum->tags += channel->tags;
    sum->squares += channel->squares;
    if (channel->last_send.call != NULL) {
        sum->last_tag = channel->last_tag;
        sum->last_send = channel->last_send;
    }
    if (sum->count == 0 && sum->tags == 0 && sum->squares == 0)
        forget(traffic, bucket);
}

void traffic_free(traffic_t *traffic)
{
    free(traffic->channels);
    free(traffic->buckets);
}
