/* Turns the sections of a recorded rank into those of a simulated one. To vary another section,
 * write a function like the ones here and add it to the table in rewrite.c. */
#ifndef BENCH_SIMULATOR_REWRITE_H
#define BENCH_SIMULATOR_REWRITE_H

#include "bench/simulator/layout.h"
#include "bench/simulator/recording.h"

/* One section on its way. What a rewriter leaves unread is copied, and so is the common start. */
typedef struct copier {
    const player_t *player;
    const recorded_frame_t *frame;
    const recorded_section_t *section;
    cursor_t from;
    strata_record_t *to;
} copier_t;

/* Each passes on one field, or several. The first returns the last number. */
uint64_t copy_numbers(copier_t *copier, size_t count);
cursor_t copy_string(copier_t *copier);
void copy_call(copier_t *copier); /* a string and a location */
void copy_time(copier_t *copier, uint64_t topic, double spread);
void copy_thread(copier_t *copier);

void copy_rest(copier_t *copier);

enum {
    TOPIC_ELAPSED,
    TOPIC_IN_MPI,
    TOPIC_IDLE,
    TOPIC_START,
    TOPIC_PROCESS,
    TOPIC_NODE,
    TOPIC_ROWS = 1 << 10, /* and all above */
};

void rewrite_hang(copier_t *copier);
void rewrite_model(copier_t *copier);

/* Adds all sections of the frame. False if one has a layout that is not known here. */
bool rewrite_frame(const player_t *player, const recorded_frame_t *frame, strata_record_t *to);

enum {
    HOST_SIZE = sizeof("n4294967295")
};

/* Writes the node's host name, and returns its identity. */
uint64_t rewrite_node(const layout_t *layout, uint32_t node, char host[HOST_SIZE]);

#endif
