/* Finds by how much each node's clock is ahead, from moments that all ranks share: those at which
 * they leave a collective that waits for all, or else MPI_Init. */
#include "tool/report/methods/model/sample.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/model/visits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_MEETINGS = 3,
    MOST_WITNESSES = 4, /* of a node, and of the reference */
};

/* By so much ranks may differ in leaving a collective, and in leaving MPI_Init. */
static const double meeting_slack = 5e6, start_slack = 2e8;

/* Of the run's length: a clock that nothing corrects may gain as much. */
static const double drift = 1e-4;

typedef struct leads {
    double *values;
    size_t count;
    double earliest, first; /* the moment of the first meeting, and its value */
} leads_t;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool waits_for_all(const char *call)
{
    return strstr(call, "_init") == NULL &&
           (starts_with(call, "MPI_Barrier") || starts_with(call, "MPI_Allreduce") ||
            starts_with(call, "MPI_Allgather") || strcmp(call, "MPI_Alltoall") == 0);
}

/* When MPI_Init returned; failing that, when the first thread made its first call. */
static double start_of(const subject_t *subject)
{
    double first = INFINITY;
    for (const track_t *track = subject->tracks; track < subject->tracks + subject->track_count;
         track++) {
        const position_t *position = &track->position;
        if (position->node.call != NULL && starts_with(position->node.call, "MPI_Init") &&
            !position->inside && track->series_count == 0)
            return position->since;
        for (const series_t *at = track->series; at < track->series + track->series_count; at++)
            if (strcmp(at->from.call, "MPI_Init") == 0 ||
                strcmp(at->from.call, "MPI_Init_thread") == 0)
                return at->all.gap.began;
        first = fmin(first, track->windows[0].began);
    }
    return first;
}

/* A cell knows when one of its visits began, which is when the call before it returned. */
static void compare_visits(leads_t *leads, const series_t *ours, const series_t *theirs)
{
    const cell_t *other = theirs->cells, *end = theirs->cells + theirs->cell_count;
    for (const cell_t *cell = ours->cells; cell < ours->cells + ours->cell_count; cell++) {
        while (other < end && other->gap.visit < cell->gap.visit)
            other++;
        if (other == end || other->gap.visit != cell->gap.visit)
            continue;
        double lead = cell->gap.began - other->gap.began;
        if (leads->count == 0 || other->gap.began < leads->earliest) {
            leads->earliest = other->gap.began;
            leads->first = lead;
        }
        HEAP_PUSH(leads->values, leads->count) = lead;
    }
}

static void compare_meetings(leads_t *leads, const subject_t *subject, const subject_t *reference)
{
    const track_t *track = subject->main;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
        const series_t *theirs =
            waits_for_all(at->from.call) ? model_series_find(reference->main, at->key) : NULL;
        if (theirs != NULL && fabs(theirs->all.gap.count - at->all.gap.count) <= 1)
            compare_visits(leads, at, theirs);
    }
}

/* False unless most of them agree. They do not if the ranks meet in communicators of their own. */
static bool agree(leads_t *leads, double slack, double *lead)
{
    size_t close = 0;
    *lead = model_quantile(leads->values, leads->count, 0.5);
    for (size_t i = 0; i < leads->count; i++)
        close += fabs(leads->values[i] - *lead) <= slack;
    return leads->count >= FEWEST_MEETINGS && 2 * close > leads->count;
}

typedef struct witnesses {
    const subject_t *subjects[MOST_WITNESSES];
    size_t count;
    double lead;
} witnesses_t;

/* A lead that is within the doubt is taken to be none. */
static double lead_over(const witnesses_t *node, const witnesses_t *reference)
{
    const track_t *track = node->subjects[0]->main;
    double slack = fmax(meeting_slack, drift * (track->position.since - track->windows[0].began));
    double starts[MOST_WITNESSES * MOST_WITNESSES], lead = 0;
    size_t pairs = 0;
    leads_t leads = {0};
    for (size_t i = 0; i < node->count; i++) {
        for (size_t k = 0; k < reference->count; k++) {
            compare_meetings(&leads, node->subjects[i], reference->subjects[k]);
            starts[pairs++] = start_of(node->subjects[i]) - start_of(reference->subjects[k]);
        }
    }
    /* Ranks that never meet each other may keep one distance after a delay, but not from the start.
     */
    double start = model_quantile(starts, pairs, 0.5);
    if (!agree(&leads, slack, &lead) ||
        (fabs(leads.first - lead) > 4 * slack && fabs(start - lead) > 4 * slack)) {
        lead = start;
        slack = start_slack;
    }
    free(leads.values);
    return fabs(lead) > slack ? lead : 0;
}

static void set_back_cell(cell_t *cell, double lead)
{
    cell->gap.began -= lead;
    cell->call.began -= cell->call.count > 0 ? lead : 0;
}

static void set_back(track_t *track, double lead)
{
    track->position.now -= lead;
    track->position.since -= lead;
    track->position.moved -= lead;
    for (window_t *at = track->windows; at < track->windows + track->window_count; at++) {
        at->began -= lead;
        at->ended -= lead;
        at->others_woke -= at->others_woke > 0 ? lead : 0;
    }
    for (size_t i = 0; i < track->void_count; i++)
        track->voids[i].began -= lead;
    for (series_t *at = track->series; at < track->series + track->series_count; at++) {
        set_back_cell(&at->all, lead);
        for (size_t i = 0; i < at->cell_count; i++)
            set_back_cell(&at->cells[i], lead);
    }
}

double model_align_clocks(subject_t *const *subjects, size_t count)
{
    map_t nodes = {0};
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        witnesses_t *node =
            map_get(&nodes, &subjects[i]->host, sizeof(uint64_t), sizeof(*node), NULL);
        if (node->count < MOST_WITNESSES)
            node->subjects[node->count++] = subjects[i];
    }
    for (size_t i = 1; i < nodes.count; i++) {
        witnesses_t *node = map_at(&nodes, i);
        node->lead = lead_over(node, map_at(&nodes, 0));
        most = fmax(most, fabs(node->lead));
    }
    for (size_t i = 0; i < count && most > 0; i++) {
        const witnesses_t *node = map_find(&nodes, &subjects[i]->host, sizeof(uint64_t));
        subjects[i]->clock_lead = node->lead;
        for (size_t k = 0; k < subjects[i]->track_count; k++)
            set_back(&subjects[i]->tracks[k], node->lead);
    }
    map_free(&nodes);
    return most;
}
