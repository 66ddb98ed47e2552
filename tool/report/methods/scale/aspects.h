/* What can be said of a quantity in one run, in terms that runs of any size share. */
#ifndef TOOL_REPORT_METHODS_SCALE_ASPECTS_H
#define TOOL_REPORT_METHODS_SCALE_ASPECTS_H

#include "tool/report/methods/scale/census.h"

/* Rank 0 often has a part of its own, so the extremes leave it out. */
typedef enum aspect {
    ASPECT_EVERY, /* the one value of all ranks */
    ASPECT_ROOT,
    ASPECT_HIGHEST,
    ASPECT_LOWEST,
    ASPECT_TOTAL,
    ASPECT_MEAN,
    ASPECTS,
} aspect_t;

/* Counts, or sizes in bytes. */
typedef struct aspects {
    double values[ASPECTS]; /* NAN where there is none */
    double least_positive;  /* these three leave out rank 0 too */
    uint32_t distinct;
    int slope; /* the sign, if the value is a straight line in the rank; else 0 */
    bool uniform;
} aspects_t;

/* `feature` may be NULL. */
aspects_t aspects_of(const census_t *census, const feature_t *feature, quantity_t quantity);

/* How many steps of a level's values make one call, or one byte. */
static inline double quantity_steps(quantity_t quantity)
{
    return quantity == QUANTITY_SIZE ? SIZE_STEPS : 1;
}

#endif
