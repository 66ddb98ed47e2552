/* The method `scale`: its state, and the steps from a run's census to its findings. */
#ifndef TOOL_REPORT_METHODS_SCALE_SCALE_H
#define TOOL_REPORT_METHODS_SCALE_SCALE_H

#include "tool/report/methods/scale/aspects.h"
#include "tool/report/methods/scale/shape.h"

extern const method_t method_scale;

typedef enum change {
    CHANGE_APPEARED,
    CHANGE_ROSE,
    CHANGE_FELL,
    CHANGE_VANISHED,
} change_t;

/* A quantity of a feature that lies outside its forecast. */
typedef struct deviation {
    const feature_t *feature; /* the target's, or the largest baseline's if the target lacks it */
    const census_t *census;   /* that holds it */
    const place_t *where;
    quantity_t quantity;
    aspect_t aspect;
    change_t change;
    ranks_t ranks;
    double predicted, observed;
    double error; /* the magnitude of the logarithm of their ratio */
    fit_t fit;
    const char *curve;
    bool by_grid; /* the curve is one of a grid's extents */

    const char *excuse; /* why a correct program may do this, or NULL */
    bool supports;      /* it can be part of a finding, but not make one */
    size_t finding;     /* the one that it is part of, from 1; or 0 */
} deviation_t;

static inline bool is_presence(const deviation_t *deviation)
{
    return deviation->change == CHANGE_APPEARED || deviation->change == CHANGE_VANISHED;
}

typedef struct feature_key {
    uint64_t identity;
    quantity_t quantity;
    bool exact; /* its curve is */
} feature_key_t;

/* The paths under one call that move data, and how many of them have counts that follow no curve.
 */
typedef struct region {
    size_t paths, erratic;
} region_t;

typedef struct trend {
    bool known;
    const char *obstacle; /* why it is not known */
    double correlation;   /* the first canonical one, in the baselines */
    size_t directions;
    double distance, limit;
} trend_t;

/* What the last step concludes. A count and a size are two features. */
typedef struct outlook {
    training_t training;
    shape_t shape;
    bool whole; /* the run has finished, so its counts are final */
    double reach;
    bool is_dynamic;          /* it polls, or takes messages in any order */
    feature_key_t *predicted; /* the features that have a forecast */
    map_t regions; /* of region_t, by the identity of a caller; that of the whole program is 0 */
    size_t predicted_count, pruned, timed, blocks;
    deviation_t *deviations; /* in the end, by findings and then by rank */
    size_t deviation_count;
    trend_t trend;
} outlook_t;

typedef struct scale {
    census_t census;
    outlook_t *outlook; /* NULL unless the run was compared with baselines */
} scale_t;

/* The steps, in their order. */
void scale_judge(outlook_t *outlook, pool_t *pool);
void scale_excuse(outlook_t *outlook, pool_t *pool);
void scale_group(outlook_t *outlook);
void scale_trend(outlook_t *outlook);
void scale_report(const outlook_t *outlook, findings_t *findings, pool_t *pool);

/* For scale_excuse: marks the blocks that only support, among the deviations from `first` on, which
 * are in the order in which they first ran. `reshaped` says that new or lost paths have an excuse.
 */
void scale_weigh_blocks(outlook_t *outlook, size_t first, bool reshaped, pool_t *pool);

/* "calls", "bytes" or "runs" */
const char *deviation_unit(const deviation_t *deviation);

/* The condition that leads to a block, or NULL if the code does not show it. */
const place_t *scale_decision(const census_t *census, const feature_t *block, pool_t *pool);

void scale_text(const void *state, page_t *page);
void scale_json(const void *state, json_t *document, size_t job);

#endif
