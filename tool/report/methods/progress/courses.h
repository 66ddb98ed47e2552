/* What the method `progress` keeps of the ranks: their states and edges merged, and one course for
 * each class of ranks that have come the same way equally often. */
#ifndef TOOL_REPORT_METHODS_PROGRESS_COURSES_H
#define TOOL_REPORT_METHODS_PROGRESS_COURSES_H

#include "tool/report/archive/archive.h"
#include "tool/report/reader/graph.h"

typedef struct station {
    uint64_t identity;
    const char *call;
    const place_t *where;
    bool polls, collective, wildcard;
    bool threaded; /* other threads share the calls at its line */
    size_t index;  /* among the stations */
} station_t;

typedef struct track {
    uint64_t from, to; /* identities */
} track_t;

typedef struct visit {
    uint64_t station;
    uint64_t count; /* 1 for a poll */
    uint64_t age;   /* the calls since the last, without polls */
} visit_t;

typedef struct course {
    uint64_t digest;
    ranks_t ranks;
    graph_stance_t stance; /* at the first visit; GRAPH_INSIDE if that polls */
    visit_t *visits;       /* the latest first; there is at least one */
    size_t visit_count;
} course_t;

/* All zero is empty. */
typedef struct courses {
    map_t stations, tracks, courses;
    ranks_t finished; /* these have left MPI_Finalize, and have no course */
} courses_t;

/* The course of a process with this graph, for the caller to add its rank to. It follows the one
 * thread that best shows how far the process has come, and is NULL if none is in a known state. */
course_t *courses_get(courses_t *courses, const graph_t *graph);

/* Of all that the course depends on, besides the graph's shape. */
uint64_t courses_digest(const graph_t *graph);

void courses_merge(courses_t *into, const courses_t *from);
void courses_archive(archive_t *archive, courses_t *courses);
void courses_free(courses_t *courses);

#endif
