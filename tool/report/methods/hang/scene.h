/* What the ranks of a job were doing at one time, as their watchdogs saved it. */
#ifndef TOOL_REPORT_METHODS_HANG_SCENE_H
#define TOOL_REPORT_METHODS_HANG_SCENE_H

#include "record/waits.h"
#include "tool/report/analyses/gaps.h"
#include "tool/report/archive/archive.h"
#include "tool/report/methods/stacks/spot.h"

enum {
    SCENE_MOST_RANKS = 1 << 24
};

typedef struct call_site {
    const char *call; /* or NULL */
    const place_t *where;
} call_site_t;

typedef struct need {
    waits_need_t kind;
    int32_t peer, tag; /* or WAITS_ANY or WAITS_NONE */
    bool blocking;
    bool small; /* known to be of a size that takes no time */
    call_site_t site;
    uint64_t context;
    uint64_t number; /* of a collective; of a message, its order among the rank's */
} need_t;

/* A thread, or a rank's operations that no thread waits for. */
typedef struct stand {
    waits_stance_t stance;
    bool in_mpi;   /* in that call, by its stack samples */
    bool is_chief; /* the rank's spot is this thread's */
    call_site_t site;
    size_t first_need, need_count;
} stand_t;

/* A rank. With no stand, it has no picture: it has completed an operation lately. */
typedef struct actor {
    uint32_t rank;
    uint32_t flags;
    uint32_t pid;
    bool exited; /* once the scene is settled: and not just as the job was ended */
    bool has_spot;
    spot_t spot;
    const char *host;
    uint64_t after_ms, idle_ms, elapsed_ms;
    uint64_t episode;
    size_t first_stand, stand_count;
} actor_t;

typedef struct context {
    uint64_t identity, flags, type;
    const char *name;
    const place_t *made_at;
    ranks_t groups[2]; /* the second only of an intercommunicator */
} context_t;

/* A rank's latest collectives on a context, from the last backwards. It has no padding. */
typedef struct history {
    struct {
        call_site_t site;
        int64_t root;
    } entered[WAITS_HISTORY];
    size_t index; /* among the scene's */
} history_t;

typedef struct member {
    uint64_t context, count;
    const history_t *history;
    uint32_t rank;
} member_t;

/* Messages with tags of one class: those sent, less those received. */
typedef struct traffic {
    uint64_t context;
    uint32_t receiver, sender, tag_class;
    int32_t last_tag;
    uint64_t count, tags, squares;
    call_site_t last_send;
} traffic_t;

/* All zero is empty. */
typedef struct scene {
    actor_t *actors;
    size_t actor_count;
    stand_t *stands;
    size_t stand_count;
    need_t *needs;
    size_t need_count;
    member_t *members;
    size_t member_count;
    traffic_t *traffic;
    size_t traffic_count;
    map_t contexts;  /* of context_t, by identity */
    map_t histories; /* of history_t */
    ranks_t silent;  /* by the word of their neighbours */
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
    past_t past;
    cursor_t rest;
} opening_t;

bool scene_open(opening_t *opening, const process_t *process, gaps_t *gaps, pool_t *pool);
void scene_add(scene_t *scene, opening_t *opening, const process_t *process, gaps_t *gaps,
               pool_t *pool);

void scene_merge(scene_t *into, const scene_t *from);
void scene_archive(archive_t *archive, scene_t *scene);
void scene_free(scene_t *scene);

/* Sorts the actors and members, which the look-ups below need. */
void scene_settle(scene_t *scene);

const actor_t *scene_actor(const scene_t *scene, uint32_t rank);
const member_t *scene_member(const scene_t *scene, uint64_t context, uint32_t rank);
const context_t *scene_context(const scene_t *scene, uint64_t identity);

/* For the reader. */
context_t *scene_add_context(scene_t *scene, const context_t *context);
const history_t *scene_add_history(scene_t *scene, const history_t *history);

#endif
