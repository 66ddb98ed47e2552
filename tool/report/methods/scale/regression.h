/* Predicts one series at the target from its values at the points.
 *
 * Four points cannot tell log2(P) from ceil(log2(P)), so no single curve is trusted: a forecast
 * spans all curves a + b * term that explain the points about as well as the best one. */
#ifndef TOOL_REPORT_METHODS_SCALE_REGRESSION_H
#define TOOL_REPORT_METHODS_SCALE_REGRESSION_H

#include "tool/report/methods/scale/terms.h"

enum {
    POINT_LIMIT = 64
};

typedef struct series {
    double values[POINT_LIMIT]; /* never negative; NAN where there is none */
    double resolution;          /* to which they were rounded */
    double noise;               /* how much runs of one size differ, relative to their values */
    double sampling;            /* how far a sum of random values may be off, likewise */
    bool on_grid;               /* it may depend on an extent that was the same at all points */
    bool random;                /* if a curve meets it exactly, that is by chance */
} series_t;

typedef enum fit {
    FIT_PRUNED,      /* no curve predicts the points that it was not shown */
    FIT_APPROXIMATE, /* within `error` */
    FIT_THIN,        /* exact, but on too few points, or but for the smallest */
    FIT_EXACT,
} fit_t;

typedef struct curve {
    const term_t *term;
    double offset, factor;
} curve_t;

typedef struct forecast {
    fit_t fit;
    curve_t curve;    /* the best, or the simplest of equals */
    double predicted; /* by it */
    double low, high; /* by any */
    double error;     /* relative, in leave-one-out cross-validation */
    double margin;    /* the factor by which a correct run may lie outside all curves */
    bool falls;
} forecast_t;

forecast_t regression_forecast(const terms_t *terms, const series_t *series);

/* "3 + 0.5*P*log2(P)" */
const char *curve_text(const curve_t *curve, pool_t *pool);

#endif
