/* This process's place in its node's pulse file, and what that says of its neighbours. */
#ifndef HANG_NODE_H
#define HANG_NODE_H

#include "hang.h"
#include "record/pulse.h"

#pragma GCC visibility push(hidden)

enum {
    NODE_SILENT_RANKS = 256
};

/* False until the process records, or if the file cannot be written. */
bool node_join(void);
const char *node_directory(void);

/* Fills in who it is from, and when. Does nothing before the process has joined. */
void node_publish(pulse_t pulse);

bool node_orders(pulse_orders_t *orders);

typedef struct neighbours {
    bool still;  /* no process of any job has moved for hang.after */
    bool judges; /* this is the one process that reads other nodes' files */
    uint32_t accounted, absent;
    uint32_t silent[NODE_SILENT_RANKS]; /* ranks whose watchdog has stopped */
    uint32_t silent_count;
} neighbours_t;

/* False if the file was being written. */
bool node_survey(uint64_t idle_ms, neighbours_t *neighbours);

#pragma GCC visibility pop

#endif
