/* Lists the states that two parties share, and finds those whose counts mislead. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/progress/pair.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    USUAL_ROUNDS = 8, /* before their mean is of any use */
};

static double fewer(const meeting_t *meeting)
{
    return (double)MIN(meeting->counts[0], meeting->counts[1]);
}

static double more(const meeting_t *meeting)
{
    return (double)MAX(meeting->counts[0], meeting->counts[1]);
}

/* The latest state that both have visited equally often, or NULL. */
static const meeting_t *find_landmark(const meetings_t *meetings)
{
    const meeting_t *landmark = NULL;
    for (size_t i = 0; i < meetings->count; i++) {
        const meeting_t *meeting = &meetings->items[i];
        if (meeting_standing(meeting) == STANDING_LEVEL && !meeting->node->branch &&
            (landmark == NULL ||
             meeting->ages[0] + meeting->ages[1] < landmark->ages[0] + landmark->ages[1]))
            landmark = meeting;
    }
    return landmark;
}

/* Both were level at the landmark, and neither has been here since. But three rounds of two trips
 * are as many as two of three, so an inner loop is no landmark while it may be level by chance. */
static bool differed_when_level(const meeting_t *meeting, const meeting_t *landmark, bool trusting)
{
    if (landmark == NULL || meeting->ages[0] < landmark->ages[0] ||
        meeting->ages[1] < landmark->ages[1])
        return false;
    if (landmark->node->station->collective != meeting->node->station->collective)
        return landmark->node->station->collective;
    double trips = more(landmark) / fewer(meeting);
    return trusting || more(landmark) <= more(meeting) ||
           trips * (more(meeting) - fewer(meeting)) < more(meeting);
}

static int by_node(const void *a, const void *b)
{
    return ORDER(((const meeting_t *)a)->node, ((const meeting_t *)b)->node);
}

/* The header of the innermost loop around it of which both are in the same round, or NULL. */
static const meeting_t *shared_round(const meetings_t *meetings, const meeting_t *meeting)
{
    for (const loop_t *loop = meeting->node->loop; loop != NULL; loop = loop->parent) {
        const meeting_t key = {.node = loop->header};
        const meeting_t *header =
            bsearch(&key, meetings->items, meetings->count, sizeof(key), by_node);
        if (header != NULL && !header->node->branch && meeting_standing(header) == STANDING_LEVEL)
            return header;
    }
    return NULL;
}

/* Within one round, a rank cannot have gained more visits than it has made calls. */
static void weigh_lead(meeting_t *meeting, const meeting_t *header)
{
    double lead = more(meeting) - fewer(meeting);
    meeting->misleads |= lead > (double)header->ages[meeting->counts[0] < meeting->counts[1]];
    meeting->doubtful =
        header->counts[0] > USUAL_ROUNDS && lead > 2 * fewer(meeting) / more(header) + 1;
}

meetings_t pair_meetings(const party_t *first, const party_t *second, bool trusting)
{
    meetings_t meetings = {.items = heap_resize(NULL, first->stop_count * sizeof(meeting_t))};
    const stop_t *other = second->stops, *end = other + second->stop_count;
    for (const stop_t *stop = first->stops; stop < first->stops + first->stop_count; stop++) {
        while (other < end && other->node < stop->node)
            other++;
        if (other < end && other->node == stop->node && !stop->node->uneven)
            meetings.items[meetings.count++] = (meeting_t){.node = stop->node,
                                                           .counts = {stop->count, other->count},
                                                           .ages = {stop->age, other->age}};
    }
    const meeting_t *landmark = find_landmark(&meetings);
    for (meeting_t *meeting = meetings.items; meeting < meetings.items + meetings.count;
         meeting++) {
        if (meeting_standing(meeting) == STANDING_LEVEL)
            continue;
        meeting->misleads = differed_when_level(meeting, landmark, trusting);
        const meeting_t *header = shared_round(&meetings, meeting);
        if (header != NULL)
            weigh_lead(meeting, header);
    }
    return meetings;
}
