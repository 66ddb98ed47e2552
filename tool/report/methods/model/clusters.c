/* Clusters a few hundred items by their distances. */
#include "tool/report/methods/model/clusters.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

/* Between kinds of ranks; less is the scatter within one. */
static const double great_step = 0.3;

typedef struct forest {
    distances_t linkage;
    size_t *roots;
    double *sizes; /* 0 for an item that is no root */
} forest_t;

static forest_t plant(const distances_t *distances)
{
    size_t count = distances->count;
    forest_t forest = {{heap_copy(distances->values, count * count * sizeof(double)), count},
                       heap_zeroed(count * sizeof(size_t)),
                       heap_zeroed(count * sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        forest.roots[i] = i;
        forest.sizes[i] = 1;
    }
    return forest;
}

/* Joins the nearest two clusters, if they are within the threshold. Returns their distance. */
static double join_nearest(forest_t *forest, double threshold)
{
    size_t count = forest->linkage.count, into = 0, from = 0;
    double *values = forest->linkage.values, *sizes = forest->sizes, least = INFINITY;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count && sizes[a] > 0; b++) {
            if (sizes[b] > 0 && values[a * count + b] < least) {
                least = values[a * count + b];
                into = a;
                from = b;
            }
        }
    }
    if (into == from || least > threshold)
        return INFINITY;
    for (size_t i = 0; i < count; i++) {
        values[i * count + into] = values[into * count + i] =
            (sizes[into] * values[into * count + i] + sizes[from] * values[from * count + i]) /
            (sizes[into] + sizes[from]);
        forest->roots[i] = forest->roots[i] == from ? into : forest->roots[i];
    }
    sizes[into] += sizes[from];
    sizes[from] = 0;
    return least;
}

static void fell(forest_t *forest)
{
    free(forest->linkage.values);
    free(forest->roots);
    free(forest->sizes);
}

static size_t centre_of(const distances_t *distances, const size_t *roots, size_t root)
{
    size_t centre = root;
    double least = INFINITY;
    for (size_t a = 0; a < distances->count; a++) {
        double sum = roots[a] == root ? 0 : INFINITY;
        for (size_t b = 0; b < distances->count && sum < least; b++)
            sum += roots[b] == root ? distance_of(distances, a, b) : 0;
        centre = sum < least ? a : centre;
        least = fmin(least, sum);
    }
    return centre;
}

size_t *model_cluster(const distances_t *distances, size_t wanted, double threshold)
{
    forest_t forest = plant(distances);
    for (size_t left = distances->count;
         left > wanted && isfinite(join_nearest(&forest, threshold));)
        left--;
    size_t *centres = heap_zeroed(distances->count * sizeof(size_t));
    for (size_t i = 0; i < distances->count; i++) /* a root is its cluster's first item */
        centres[i] =
            forest.roots[i] == i ? centre_of(distances, forest.roots, i) : centres[forest.roots[i]];
    fell(&forest);
    return centres;
}

double model_learn_threshold(const distances_t *distances)
{
    forest_t forest = plant(distances);
    double before = 0, greatest = great_step, threshold = 0;
    for (size_t joins = 0; joins + 1 < distances->count; joins++) {
        double height = join_nearest(&forest, INFINITY);
        if (joins > 0 && height - before > greatest) {
            greatest = height - before;
            threshold = (height + before) / 2;
        }
        before = height;
    }
    fell(&forest);
    return threshold > 0 ? fmax(threshold, great_step) : before + great_step;
}

double model_neighbour_distance(const distances_t *distances, size_t item, size_t *nearest)
{
    double first = INFINITY, second = INFINITY;
    *nearest = item;
    for (size_t i = 0; i < distances->count; i++) {
        double distance = i != item ? distance_of(distances, item, i) : INFINITY;
        second = fmin(second, fmax(first, distance));
        *nearest = distance < first ? i : *nearest;
        first = fmin(first, distance);
    }
    return isfinite(second) ? (first + second) / 2 : isfinite(first) ? first : 0;
}
