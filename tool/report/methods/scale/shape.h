/* The ways in which a correct program may change because of what kind of number its size is. */
#ifndef TOOL_REPORT_METHODS_SCALE_SHAPE_H
#define TOOL_REPORT_METHODS_SCALE_SHAPE_H

#include "tool/report/methods/scale/training.h"

typedef struct shape {
    grid_t grid;       /* the target's, as it told MPI or as its messages show */
    unsigned new_axes; /* a bit for each that has a neighbour or an interior for the first time */

    /* The distances between neighbours: with the last axis running fastest, and with the first. */
    uint32_t strides[2][AXIS_LIMIT];

    bool leaves_powers; /* the target alone has no power of two of ranks */
    bool enters_powers; /* or alone has one */
    bool new_remainder; /* what all baselines could divide evenly, it probably cannot */
    uint32_t granule;   /* every such remainder is a multiple of this */
} shape_t;

shape_t shape_of(const training_t *training);

/* Whether these are the ranks that get what a division leaves over: the first few, or the last. */
bool shape_takes_leftovers(const ranks_t *ranks, uint32_t size);

/* Whether all of the feature's peers are neighbours along one of the new axes. */
bool shape_on_new_axis(const shape_t *shape, const feature_t *feature);

#endif
