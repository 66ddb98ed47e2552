/* Agglomerative clustering, with average linkage. */
#ifndef TOOL_REPORT_METHODS_MODEL_CLUSTERS_H
#define TOOL_REPORT_METHODS_MODEL_CLUSTERS_H

#include <strata/base.h>

/* The distances between all pairs of `count` items, row by row. */
typedef struct distances {
    double *values;
    size_t count;
} distances_t;

static inline double distance_of(const distances_t *distances, size_t a, size_t b)
{
    return distances->values[a * distances->count + b];
}

/* Joins clusters until `wanted` are left, or the nearest two are further apart than `threshold`.
 * Returns for each item the centre of its cluster: the member nearest to the others. The caller
 * frees the array. */
size_t *model_cluster(const distances_t *distances, size_t wanted, double threshold);

/* The threshold in the middle of the greatest step between two joins; above all of them if no step
 * is great. */
double model_learn_threshold(const distances_t *distances);

/* The mean distance to an item's nearest neighbours, of which `nearest` gets the first. */
double model_neighbour_distance(const distances_t *distances, size_t item, size_t *nearest);

#endif
