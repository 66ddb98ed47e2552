/* The features of one run: its call paths and basic blocks, with their values on all ranks. */
#ifndef TOOL_REPORT_METHODS_SCALE_CENSUS_H
#define TOOL_REPORT_METHODS_SCALE_CENSUS_H

#include "tool/report/analyses/gaps.h"
#include "tool/report/methods/scale/controls.h"
#include "tool/report/methods/scale/levels.h"
#include "tool/report/reader/process.h"

enum {
    DISTANCE_LIMIT = 8,
    DEPTH_LIMIT = 256, /* of a path, whatever its record says */
    SIZE_STEPS = 1024, /* a mean size is kept in this many parts of a byte */
};

/* What a feature stands for. The first four are as the module's section has them. */
typedef enum part {
    PART_LOCAL, /* a call that moves nothing itself, such as MPI_Wait */
    PART_RECEIVES,
    PART_SENDS,
    PART_COLLECTIVE,
    PART_BLOCK,
} part_t;

enum {
    FEATURE_TIMED = 1 << 0,     /* it has run after a poll that found nothing */
    FEATURE_SCATTERED = 1 << 1, /* its peers are at more distances than are kept */
    FEATURE_WILDCARD = 1 << 2,  /* it takes any sender, or any one of its requests */
    FEATURE_POLLS = 1 << 3,
};

typedef enum quantity {
    QUANTITY_COUNT, /* a rank with no value has 0 */
    QUANTITY_SIZE,  /* the mean of a rank's messages; one with no value had none */
    QUANTITIES,
} quantity_t;

typedef struct build {
    uint64_t identity;
    bool is_program;
    object_t object; /* its strings are the build's own */
} build_t;

typedef struct feature {
    uint64_t identity;
    part_t part;
    unsigned flags;
    uint32_t first;         /* features that ran earlier have lower numbers */
    const char *call;       /* of a path */
    const place_t *where;   /* of a path; that of a block is looked up when it matters */
    uint64_t frame;         /* the innermost of a path */
    uint64_t build, offset; /* of a block */
    uint32_t distances[DISTANCE_LIMIT]; /* to peers, ascending; zeros follow the last */
    levels_t values[QUANTITIES];
} feature_t;

/* One call in the application's code, by the identity of the path up to it. */
typedef struct caller {
    uint64_t identity;
    uint64_t outer; /* 0 for the outermost */
    uint64_t build, offset;
} caller_t;

/* One path came straight after the other. */
typedef struct succession {
    uint64_t from, to;
} succession_t;

/* All zero is empty. */
typedef struct census {
    controls_t controls;
    ranks_t ranks; /* that have the module's data */
    map_t builds;
    map_t features;
    map_t callers;
    map_t successions;
    symbols_t *symbols;
} census_t;

void census_add(census_t *census, const process_t *process, gaps_t *gaps, pool_t *pool);
void census_merge(census_t *into, const census_t *from);
void census_archive(archive_t *archive, census_t *census);

/* Puts the maps in an order that does not depend on that of merging. */
void census_settle(census_t *census);
void census_free(census_t *census);

/* For census_add: each takes in what one more process or census knows. */
void census_note_controls(census_t *census, const controls_t *controls);
void census_note_build(census_t *census, const build_t *build);
feature_t *census_note_feature(census_t *census, const feature_t *feature);
void census_note_caller(census_t *census, const caller_t *caller);
void census_note_succession(census_t *census, succession_t succession);
void feature_note_distance(feature_t *feature, uint32_t distance);

static inline const feature_t *census_feature(const census_t *census, uint64_t identity)
{
    return map_find(&census->features, &identity, sizeof(identity));
}

static inline const caller_t *census_caller(const census_t *census, uint64_t identity)
{
    return map_find(&census->callers, &identity, sizeof(identity));
}

/* The place of an address in one of the census's builds, or NULL. */
const place_t *census_place(const census_t *census, uint64_t build, uint64_t offset, pool_t *pool);

#endif
