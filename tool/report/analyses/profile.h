/* Calls, bytes and time, by call, call site and phase. */
#ifndef TOOL_REPORT_ANALYSES_PROFILE_H
#define TOOL_REPORT_ANALYSES_PROFILE_H

#include "tool/report/analyses/gaps.h"
#include "tool/report/analyses/spread.h"
#include "tool/report/archive/archive.h"
#include "tool/report/reader/process.h"

typedef enum measure {
    MEASURE_COUNT,
    MEASURE_BYTES,
    MEASURE_NS,
    MEASURE_LIMIT,
} measure_t;

/* The figures of some class of calls, over the ranks that made any. */
typedef struct tally {
    const char *call;     /* NULL in a total */
    const place_t *place; /* NULL in all but a site, or if that is unknown */
    uint64_t phase;       /* in an item of `phases` */
    ranks_t ranks;
    spread_t measures[MEASURE_LIMIT];
    map_t phases; /* of tally_t; a call has none */

    /* A rank's rows are added up here before they count as one sample. */
    bool is_pending;
    uint64_t pending[MEASURE_LIMIT];
} tally_t;

/* What one instance of the module saw. */
typedef struct profile_layer {
    const char *stack;
    uint64_t instance; /* how many come before it in its stack */
    uint64_t layer;    /* its place in the chain */
    tally_t total;
    map_t calls; /* of tally_t */
    map_t sites;
    uint64_t phases;
    uint64_t first_folded; /* 0, or the phase that holds all later ones too */
} profile_layer_t;

typedef struct rank_time {
    uint32_t rank;
    uint64_t mpi_ns;
    uint64_t elapsed_ns;
} rank_time_t;

enum {
    SHARE_WHOLE = 1000000 /* a share of time is counted in millionths */
};

typedef struct profile {
    map_t layers; /* of profile_layer_t */
    rank_time_t *times;
    size_t time_count;
    spread_t shares;
} profile_t;

void profile_add(profile_t *profile, const process_t *process, gaps_t *gaps, pool_t *pool);
void profile_merge(profile_t *into, const profile_t *from);
void profile_archive(archive_t *archive, profile_t *profile);

/* Puts `times` in order of rank. */
void profile_conclude(profile_t *profile);
void profile_free(profile_t *profile);

uint64_t profile_share(const rank_time_t *time);

/* Whether its call is one that lies outside the run's time, such as MPI_Init. */
bool profile_is_start_or_end(const tally_t *tally);

/* Whether the layer's stack has other instances. */
bool profile_has_twin(const profile_t *profile, const profile_layer_t *layer);

/* The caller frees these arrays: layers in the chain's order, tallies from the longest time to the
 * shortest, and phases in their own order. */
const profile_layer_t **profile_layers(const profile_t *profile);
const tally_t **profile_by_time(const map_t *tallies);
const tally_t **profile_by_phase(const map_t *tallies);

#endif
