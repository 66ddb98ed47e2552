/* The functions of the controls that a feature may follow, evaluated for all runs. */
#ifndef TOOL_REPORT_METHODS_SCALE_TERMS_H
#define TOOL_REPORT_METHODS_SCALE_TERMS_H

#include "tool/report/methods/scale/controls.h"

typedef enum basis {
    BASIS_PLAIN,
    BASIS_GRID,    /* it uses the extents of the program's grid */
    BASIS_GUESSED, /* or of one that the program may have */
} basis_t;

typedef struct term {
    const char *name; /* "P*log2(P)" */
    basis_t basis;
    bool common;    /* among the few that most programs follow */
    double *values; /* at each point, and then at the target */
} term_t;

/* The simplest come first, and none is a multiple of an earlier one. */
typedef struct terms {
    term_t *items;
    size_t count;
    size_t points;
    double reach; /* how many doublings the target lies outside the points, over all controls */
} terms_t;

/* `controls` has the points, and then the target. `axes` is that of a grid that the program keeps
 * to itself, or 0. */
terms_t terms_make(const controls_t *controls, size_t points, uint32_t axes, pool_t *pool);
void terms_free(terms_t *terms);

#endif
