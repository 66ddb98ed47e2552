/* What the ranks of a job were doing at one time, as their watchdogs saved it.
 *
 * Whatever many ranks have alike is the pool's, and those structures have no padding. A rank keeps
 * only what is its own: about 60 bytes, and 24 for each operation that is pending. */
#ifndef TOOL_REPORT_METHODS_HANG_SCENE_H
#define TOOL_REPORT_METHODS_HANG_SCENE_H

#include "record/waits.h"
#include "tool/report/analyses/gaps.h"
#include "tool/report/archive/archive.h"
#include "tool/report/methods/hang/traffic.h"
#include "tool/report/methods/stacks/spot.h"

enum {
    SCENE_MOST_RANKS = 1 << 24
};

/* The kind of operation that a need is of. */
typedef struct want {
    call_site_t site;
    uint64_t context;
    waits_need_t kind;
    uint16_t blocking;
    uint16_t small; /* known to be of a size that takes no time */
} want_t;

typedef struct need {
    const want_t *want;
    uint64_t number;   /* of a collective; of a message, its order among the rank's */
    int32_t peer, tag; /* or WAITS_ANY or WAITS_NONE */
} need_t;

/* A thread, or a rank's operations that no thread waits for. */
typedef struct stand {
    call_site_t site;
    uint32_t first_need, need_count; /* among the rank's */
    waits_stance_t stance;
    uint16_t in_mpi;   /* in that call, by its stack samples */
    uint16_t is_chief; /* the rank's spot is this thread's */
} stand_t;

/* Where a rank is. With no stand, it has no picture: it has completed an operation lately. */
typedef struct pose {
    const spot_t *spot; /* or NULL */
    const stand_t *stands;
    uint32_t stand_count, need_count;
    uint64_t after_ms, episode;
} pose_t;

typedef struct actor {
    uint32_t rank;
    uint32_t flags;
    uint32_t pid;
    bool exited; /* once the scene is settled: and not just as the job was ended */
    const pose_t *pose;
    const char *host;
    uint64_t idle_ms, elapsed_ms;
    size_t first_need;
} actor_t;

/* Ranks at equal distances. */
typedef struct stride {
    uint32_t length, first, step;
} stride_t;

/* A group as it was recorded: spelling out each node's columns of a grid would be quadratic. */
typedef struct roll {
    const stride_t *strides;
    size_t count;
} roll_t;

/* A rank's latest collectives on a context, from the last backwards. */
typedef struct history {
    struct {
        call_site_t site;
        int64_t root;
    } entered[WAITS_HISTORY];
} history_t;

/* The ranks that have entered the same collectives on a context. */
typedef struct troupe {
    uint64_t context, count;
    const history_t *history;
    ranks_t ranks;
} troupe_t;

typedef struct context {
    uint64_t identity, flags, type;
    const char *name;
    const place_t *made_at;
    roll_t rolls[2]; /* the second only of an intercommunicator */

    /* Once the scene is settled. */
    ranks_t groups[2];
    const troupe_t **troupes; /* by their first ranks */
    size_t troupe_count;
} context_t;

/* All zero is empty. */
typedef struct scene {
    actor_t *actors;
    size_t actor_count;
    need_t *needs;
    size_t need_count;
    map_t contexts; /* of context_t, by identity */
    map_t troupes;  /* of troupe_t */
    traffic_t traffic;
    ranks_t silent; /* by the word of their neighbours */
} scene_t;

/* The stalls that one rank has been through. */
typedef struct past {
    uint64_t count;
    size_t kept;
    struct {
        uint64_t number, ms;
    } episodes[WAITS_EPISODES];
} past_t;

/* The start of a section, up to its picture. False if the payload has none that can be read. */
typedef struct opening {
    actor_t actor;
    pose_t pose;
    past_t past;
    cursor_t rest;
} opening_t;

bool scene_open(opening_t *opening, const process_t *process, gaps_t *gaps, pool_t *pool);
void scene_add(scene_t *scene, opening_t *opening, const process_t *process, gaps_t *gaps,
               pool_t *pool);

void scene_merge(scene_t *into, const scene_t *from);
void scene_archive(archive_t *archive, scene_t *scene);
void scene_free(scene_t *scene);

/* Sorts the actors and completes the contexts, for a world of this size. It takes no more after. */
void scene_settle(scene_t *scene, uint32_t size);

const actor_t *scene_actor(const scene_t *scene, uint32_t rank);
const context_t *scene_context(const scene_t *scene, uint64_t identity);

/* For the readers. Each copies what it is given. */
void scene_add_context(scene_t *scene, const context_t *context);
void scene_add_troupe(scene_t *scene, const troupe_t *troupe);
const spot_t *scene_intern_spot(const spot_t *spot, pool_t *pool);
const pose_t *scene_intern_pose(pose_t pose, pool_t *pool);

/* False if the strides reach or hold more than SCENE_MOST_RANKS. */
bool scene_intern_roll(roll_t *roll, pool_t *pool);

#endif
