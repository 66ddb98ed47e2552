/* The method `maps`: who sends to whom, and where each rank's time goes in each phase. Ranks fall
 * into bins of a width that the world's size decides, so the state has a fixed bound. */
#ifndef TOOL_REPORT_METHODS_MAPS_MAPS_H
#define TOOL_REPORT_METHODS_MAPS_MAPS_H

#include "tool/report/methods/method.h"

enum {
    MAPS_BINS = 128,
    MAPS_PHASES = 256, /* the last holds all later ones too */
    MAPS_PAIRS = 10,
};

typedef struct traffic {
    uint64_t messages, bytes;
} traffic_t;

typedef struct rank_pair {
    uint32_t sender, receiver;
    traffic_t sent;
} rank_pair_t;

/* The ranks of one bin in one phase, in nanoseconds. */
typedef struct heat {
    spread_t outside; /* of MPI */
    uint64_t inside;  /* summed */
} heat_t;

typedef struct rank_bin {
    traffic_t sent[MAPS_BINS]; /* by the receiver's bin */
    heat_t *phases;
    size_t phase_count;
} rank_bin_t;

typedef struct maps {
    unsigned shift;              /* a rank's bin is the rank shifted right by this */
    rank_bin_t *bins[MAPS_BINS]; /* NULL where no rank has been seen */
    uint64_t phases;             /* the most that a rank began */

    rank_pair_t heaviest[MAPS_PAIRS]; /* the most bytes first */
    size_t pair_count;
} maps_t;

extern const method_t method_maps;

/* Makes the bins wide enough for a world of this size. */
void maps_fit(maps_t *maps, uint32_t size);

/* These find or make what they return. */
rank_bin_t *maps_bin(maps_t *maps, size_t index);
heat_t *maps_heat(rank_bin_t *bin, size_t phase);

/* Keeps the pair if it is among the heaviest. */
void maps_offer(maps_t *maps, const rank_pair_t *pair);

static inline void traffic_add(traffic_t *sum, traffic_t more)
{
    sum->messages = spread_sum(sum->messages, more.messages);
    sum->bytes = spread_sum(sum->bytes, more.bytes);
}

void maps_merge(void *into, const void *from);
void maps_archive(archive_t *archive, void *state);
void maps_free(void *state);

#endif
