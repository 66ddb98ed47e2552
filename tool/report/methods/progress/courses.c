/* Reduces each process's graph to a course. */
#include "tool/report/methods/progress/courses.h"

#include "tool/report/analyses/spread.h"
#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <strata/hash.h>

enum {
    VISIT_LIMIT = 1024, /* older states have no say in who is behind now */
};

typedef struct sum {
    const graph_state_t *state;
    uint64_t count, age;
    bool current;
} sum_t;

static const graph_state_t *target(const graph_t *graph, const graph_pass_t *pass)
{
    return &graph->states[graph->edges[pass->edge - 1].to - 1];
}

/* The one with the most collective calls, or else with the most that are not polls. */
static const graph_thread_t *leading_thread(const graph_t *graph)
{
    const graph_thread_t *leader = NULL;
    uint64_t most[2] = {0};
    for (size_t i = 0; i < graph->thread_count; i++) {
        const graph_thread_t *thread = &graph->threads[i];
        uint64_t calls[2] = {0};
        for (size_t k = 0; k < thread->pass_count; k++) {
            const graph_state_t *state = target(graph, &thread->passes[k]);
            /* The first thread's MPI_Init says nothing of its part. */
            bool first = graph->edges[thread->passes[k].edge - 1].from == 0;
            if (!state->polls && !first)
                calls[!state->collective] =
                    spread_sum(calls[!state->collective], thread->passes[k].count);
        }
        bool more = calls[0] != most[0] ? calls[0] > most[0] : calls[1] > most[1];
        if (thread->state != 0 && (leader == NULL || more)) {
            leader = thread;
            most[0] = calls[0];
            most[1] = calls[1];
        }
    }
    return leader;
}

static void add_station(courses_t *courses, const station_t *like)
{
    bool added;
    station_t *station =
        map_get(&courses->stations, &like->identity, sizeof(uint64_t), sizeof(*station), &added);
    if (added) {
        *station = *like;
        station->index = courses->stations.count - 1;
    }
    station->wildcard |= like->wildcard;
    station->threaded |= like->threaded;
}

static void add_track(courses_t *courses, track_t track)
{
    *(track_t *)map_get(&courses->tracks, &track, sizeof(track), sizeof(track), NULL) = track;
}

static course_t *add_course(courses_t *courses, const course_t *like)
{
    bool added;
    course_t *course =
        map_get(&courses->courses, &like->digest, sizeof(uint64_t), sizeof(*course), &added);
    if (added) {
        *course = *like;
        course->ranks = (ranks_t){0};
        course->visits = heap_copy(like->visits, like->visit_count * sizeof(visit_t));
    }
    ranks_merge(&course->ranks, &like->ranks);
    return course;
}

/* The lines at which other threads have called MPI. */
static map_t lines_of_others(const graph_t *graph, const graph_thread_t *leader)
{
    map_t lines = {0};
    for (const graph_thread_t *thread = graph->threads;
         thread < graph->threads + graph->thread_count; thread++)
        for (size_t i = 0; thread != leader && i < thread->pass_count; i++) {
            const graph_state_t *state = target(graph, &thread->passes[i]);
            const void *key[] = {state->call, state->where};
            map_get(&lines, key, sizeof(key), 1, NULL);
        }
    return lines;
}

static int by_age(const void *a, const void *b)
{
    const sum_t *first = a, *second = b;
    int order = ORDER(second->current, first->current);
    order = order != 0 ? order : ORDER(first->age, second->age);
    return order != 0 ? order : ORDER(first->state->identity, second->state->identity);
}

/* One for each state that the thread has visited, the latest first. */
static size_t sum_visits(const graph_t *graph, const graph_thread_t *thread, sum_t *sums)
{
    for (size_t i = 0; i < thread->pass_count; i++) {
        const graph_pass_t *pass = &thread->passes[i];
        sum_t *sum = &sums[target(graph, pass) - graph->states];
        sum->age = sum->state == NULL || pass->age < sum->age ? pass->age : sum->age;
        sum->state = target(graph, pass);
        sum->count = spread_sum(sum->count, pass->count);
    }
    sums[thread->state - 1].state = &graph->states[thread->state - 1];
    sums[thread->state - 1].age = 0;
    sums[thread->state - 1].current = true;
    size_t count = 0;
    for (size_t i = 0; i < graph->state_count; i++)
        if (sums[i].state != NULL)
            sums[count++] = sums[i];
    heap_sort(sums, count, sizeof(*sums), by_age);
    return count;
}

static void add_way(courses_t *courses, const graph_t *graph, const graph_thread_t *thread,
                    const sum_t *sums, size_t count)
{
    map_t others = lines_of_others(graph, thread);
    for (size_t i = 0; i < count; i++) {
        const graph_state_t *state = sums[i].state;
        const void *key[] = {state->call, state->where};
        add_station(courses, &(station_t){state->identity, state->call, state->where, state->polls,
                                          state->collective, state->wildcard,
                                          map_find(&others, key, sizeof(key)) != NULL, 0});
    }
    map_free(&others);
    for (size_t i = 0; i < thread->pass_count; i++) {
        const graph_edge_t *edge = &graph->edges[thread->passes[i].edge - 1];
        if (edge->from != 0)
            add_track(courses, (track_t){graph->states[edge->from - 1].identity,
                                         graph->states[edge->to - 1].identity});
    }
}

course_t *courses_get(courses_t *courses, const graph_t *graph)
{
    const graph_thread_t *thread = leading_thread(graph);
    if (thread == NULL)
        return NULL;
    sum_t *sums = heap_zeroed(graph->state_count * sizeof(*sums));
    size_t count = sum_visits(graph, thread, sums);
    add_way(courses, graph, thread, sums, count);

    visit_t visits[VISIT_LIMIT];
    course_t course = {.stance = sums[0].state->polls ? GRAPH_INSIDE : thread->stance,
                       .visits = visits,
                       .visit_count = count < VISIT_LIMIT ? count : VISIT_LIMIT};
    course.digest = strata_mix(0, course.stance);
    for (size_t i = 0; i < course.visit_count; i++) {
        bool counted = !sums[i].state->polls && sums[i].count > 0;
        visits[i] = (visit_t){sums[i].state->identity, counted ? sums[i].count : 1, sums[i].age};
        course.digest = strata_mix(strata_mix(course.digest, visits[i].station), visits[i].count);
        course.digest = strata_mix(course.digest, visits[i].age);
    }
    free(sums);
    return add_course(courses, &course);
}

uint64_t courses_digest(const graph_t *graph)
{
    uint64_t digest = 0;
    for (const graph_thread_t *thread = graph->threads;
         thread < graph->threads + graph->thread_count; thread++) {
        digest = strata_mix(digest, (uint64_t)thread->state << 32 | thread->stance);
        digest = strata_mix(digest, thread->pass_count);
        for (size_t i = 0; i < thread->pass_count; i++) {
            const graph_pass_t *pass = &thread->passes[i];
            uint64_t count = target(graph, pass)->polls ? 0 : pass->count;
            digest = strata_mix(strata_mix(digest, pass->edge), strata_mix(count, pass->age));
        }
    }
    return digest;
}

void courses_merge(courses_t *into, const courses_t *from)
{
    for (size_t i = 0; i < from->stations.count; i++)
        add_station(into, map_at(&from->stations, i));
    for (size_t i = 0; i < from->tracks.count; i++)
        add_track(into, *(const track_t *)map_at(&from->tracks, i));
    for (size_t i = 0; i < from->courses.count; i++)
        add_course(into, map_at(&from->courses, i));
    ranks_merge(&into->finished, &from->finished);
}

static void archive_station(archive_t *archive, void *item, void *context)
{
    (void)context;
    station_t *station = item;
    ARCHIVE_NUMBER(archive, station->identity);
    archive_name(archive, &station->call);
    archive_place(archive, &station->where);
    ARCHIVE_NUMBER(archive, station->polls);
    ARCHIVE_NUMBER(archive, station->collective);
    ARCHIVE_NUMBER(archive, station->wildcard);
    ARCHIVE_NUMBER(archive, station->threaded);
}

static void keep_station(archive_t *archive, void *item, void *courses)
{
    if (!archive_failed(archive))
        add_station(courses, item);
}

static void archive_track(archive_t *archive, void *item, void *context)
{
    (void)context;
    track_t *track = item;
    ARCHIVE_NUMBER(archive, track->from);
    ARCHIVE_NUMBER(archive, track->to);
}

static void keep_track(archive_t *archive, void *item, void *courses)
{
    if (!archive_failed(archive))
        add_track(courses, *(const track_t *)item);
}

static void archive_visit(archive_t *archive, void *item, void *context)
{
    visit_t *visit = item;
    const map_t *stations = &((const courses_t *)context)->stations;
    const station_t *station = map_find(stations, &visit->station, sizeof(uint64_t));
    size_t index = archive_below(archive, station != NULL ? station->index : 0, stations->count);
    ARCHIVE_NUMBER(archive, visit->count);
    ARCHIVE_NUMBER(archive, visit->age);
    if (archive_require(archive, visit->count > 0))
        visit->station = ((const station_t *)map_at(stations, index))->identity;
}

static void archive_course(archive_t *archive, void *item, void *courses)
{
    course_t *course = item;
    ARCHIVE_NUMBER(archive, course->digest);
    archive_ranks(archive, &course->ranks);
    ARCHIVE_BELOW(archive, course->stance, GRAPH_SENDING + 1);
    ARCHIVE_ARRAY(archive, course->visits, course->visit_count, archive_visit, courses);
}

static void keep_course(archive_t *archive, void *item, void *courses)
{
    course_t *course = item;
    if (archive_require(archive, course->ranks.count > 0 && course->visit_count > 0 &&
                                     course->visit_count <= VISIT_LIMIT))
        add_course(courses, course);
    ranks_free(&course->ranks);
    free(course->visits);
}

void courses_archive(archive_t *archive, courses_t *courses)
{
    archive_map(archive, &courses->stations, sizeof(station_t), archive_station, keep_station,
                courses);
    archive_map(archive, &courses->tracks, sizeof(track_t), archive_track, keep_track, courses);
    archive_map(archive, &courses->courses, sizeof(course_t), archive_course, keep_course, courses);
    archive_ranks(archive, &courses->finished);
}

void courses_free(courses_t *courses)
{
    for (size_t i = 0; i < courses->courses.count; i++) {
        course_t *course = map_at(&courses->courses, i);
        ranks_free(&course->ranks);
        free(course->visits);
    }
    map_free(&courses->stations);
    map_free(&courses->tracks);
    map_free(&courses->courses);
    ranks_free(&courses->finished);
}
