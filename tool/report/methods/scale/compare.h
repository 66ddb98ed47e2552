/* Compares one quantity of one feature with what the baselines predict for it. */
#ifndef TOOL_REPORT_METHODS_SCALE_COMPARE_H
#define TOOL_REPORT_METHODS_SCALE_COMPARE_H

#include "tool/report/methods/scale/scale.h"

typedef struct comparer {
    const outlook_t *outlook;
    terms_t terms;
    map_t forecasts; /* by series, as many features have the same */
    pool_t *pool;
} comparer_t;

typedef struct question {
    const feature_t *runs[POINT_LIMIT]; /* NULL where a baseline lacks it */
    const feature_t *target;            /* or NULL */
    quantity_t quantity;
    bool on_grid;
    bool geometric; /* how often it runs changes with the grid */
    bool timed;     /* so only an exact total that is exceeded means anything */
} question_t;

typedef enum answer {
    ANSWER_PRUNED,
    ANSWER_AS_PREDICTED, /* and the deviation has only the best fit */
    ANSWER_DEVIATES,     /* and the deviation is filled in, but for its feature and place */
} answer_t;

answer_t compare_quantity(comparer_t *comparer, const question_t *question, deviation_t *deviation);

#endif
