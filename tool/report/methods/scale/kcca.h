/* Regularised kernel canonical correlation analysis (Bach and Jordan's form), on LAPACKE. */
#ifndef TOOL_REPORT_METHODS_SCALE_KCCA_H
#define TOOL_REPORT_METHODS_SCALE_KCCA_H

#include <strata/base.h>

typedef struct kcca {
    size_t samples;
    size_t count;         /* of pairs of directions */
    double *correlations; /* descending */

    /* For each pair, a weight for each sample on the first side. A direction's variate at a point
     * is the weighted sum of the centred kernel there, and has a length of about 1. */
    double *weights;
} kcca_t;

/* Centres a symmetric kernel matrix of `order` rows, in place, on its first `samples` samples. */
void kcca_centre(double *kernel, size_t order, size_t samples);

/* Finds the pairs with a correlation above `least` from the first `samples` rows and columns of two
 * centred kernels. Each is regularised by `ridge` times its trace. False if LAPACKE is missing or
 * fails. */
bool kcca_solve(kcca_t *kcca, const double *x, const double *y, size_t order, size_t samples,
                double ridge, double least);

void kcca_free(kcca_t *kcca);

/* Whether LAPACKE can be loaded, which kcca_solve needs. */
bool kcca_available(void);

#endif
