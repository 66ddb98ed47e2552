/* Lists the terms: a function of the ranks or of their grid, times a function of a size. */
#include "tool/report/methods/scale/terms.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A run, for the functions of its grid. */
typedef struct argument {
    double ranks;
    grid_t grid;
} argument_t;

/* Name, in which '#' stands for the argument's, and value. */
#define OF_RANKS(F)                                                                                \
    F("", 1)                                                                                       \
    F("#", x)                                                                                      \
    F("/#", 1 / x)                                                                                 \
    F("log2(#)", log2(x))                                                                          \
    F("ceil(log2(#))", ceil(log2(x)))                                                              \
    F("floor(log2(#))", floor(log2(x)))                                                            \
    F("#^2", pow(x, 2))                                                                            \
    F("#*(#-1)", (x - 1) * x)                                                                      \
    F("#*(#+1)", (x + 1) * x)                                                                      \
    F("(#-1)^2", pow(x - 1, 2))                                                                    \
    F("#*log2(#)", log2(x) * x)                                                                    \
    F("#*ceil(log2(#))", ceil(log2(x)) * x)                                                        \
    F("#*floor(log2(#))", floor(log2(x)) * x)                                                      \
    F("(#-1)/#", (x - 1) / x)                                                                      \
    F("/(#-1)", 1 / (x - 1))                                                                       \
    F("/#^2", 1 / (x * x))                                                                         \
    F("(#-1)/#^2", (x - 1) / (x * x))                                                              \
    F("#^(1/2)", sqrt(x))                                                                          \
    F("/#^(1/2)", 1 / sqrt(x))                                                                     \
    F("#^(1/3)", cbrt(x))                                                                          \
    F("/#^(1/3)", 1 / cbrt(x))                                                                     \
    F("#^(2/3)", cbrt(x) * cbrt(x))                                                                \
    F("/#^(2/3)", cbrt(x) / x)                                                                     \
    F("#^(3/2)", sqrt(x) * x)                                                                      \
    F("#^3", pow(x, 3))                                                                            \
    F("log2(#)/#", log2(x) / x)                                                                    \
    F("ceil(log2(#))/#", ceil(log2(x)) / x)                                                        \
    F("log2(#)^2", pow(log2(x), 2))                                                                \
    F("log2(#)*(log2(#)+1)", log2(x) * (log2(x) + 1))                                              \
    F("#^2*log2(#)", log2(x) * x * x)                                                              \
    F("(#-1)/log2(#)", (x - 1) / log2(x))                                                          \
    F("(#-1)/ceil(log2(#))", (x - 1) / ceil(log2(x)))                                              \
    F("(#-1)/(#*log2(#))", (x - 1) / (x * log2(x)))                                                \
    F("2^floor(log2(#))", exp2(floor(log2(x))))                                                    \
    F("2^ceil(log2(#))", exp2(ceil(log2(x))))                                                      \
    F("/2^floor(log2(#))", exp2(-floor(log2(x))))                                                  \
    F("floor(#/2)", floor(x / 2))

#define OF_AXIS(F)                                                                                 \
    F("#", x)                                                                                      \
    F("/#", 1 / x)                                                                                 \
    F("#/P", x / a->ranks)                                                                         \
    F("P/#", a->ranks / x)                                                                         \
    F("ceil(log2(#))", ceil(log2(x)))                                                              \
    F("min(#-1,2)", fmin(x - 1, 2))

/* Summed over the axes. */
#define OF_GRID(F)                                                                                 \
    F("(neighbours in the grid)", fmin(x - 1, 2))                                                  \
    F("(axes of the grid in use)", x > 1)                                                          \
    F("(axes with an interior)", x > 2)                                                            \
    F("(sum of the grid's extents)", x)                                                            \
    F("(sum of 1/extent)", 1 / x)                                                                  \
    F("(sum of extent/P)", x / a->ranks)                                                           \
    F("(sum of extent/P, of axes in use)", (x > 1) * x / a->ranks)

#define OF_SIZE(F)                                                                                 \
    F("#", x)                                                                                      \
    F("#^2", pow(x, 2))                                                                            \
    F("#^3", pow(x, 3))                                                                            \
    F("#*log2(#)", log2(x) * x)                                                                    \
    F("log2(#)", log2(x))                                                                          \
    F("#^(1/2)", sqrt(x))                                                                          \
    F("#^(2/3)", cbrt(x) * cbrt(x))                                                                \
    F("/#", 1 / x)

/* How many at the head of their lists are common. */
enum {
    COMMON_OF_RANKS = 8,
    COMMON_OF_SIZE = 3,
};

#define NAME(name, value) name,
#define VALUE(name, value) (value),

/* Defines LIST_names, and a function that gives the value of one of them. */
#define FAMILY(LIST, list)                                                                         \
    static const char *const list##_names[] = {LIST(NAME) NULL};                                   \
    static double list##_value(size_t index, double x, const argument_t *a)                        \
    {                                                                                              \
        (void)a;                                                                                   \
        const double values[] = {LIST(VALUE)};                                                     \
        return values[index];                                                                      \
    }

FAMILY(OF_RANKS, ranks)
FAMILY(OF_AXIS, axis)
FAMILY(OF_GRID, grid)
FAMILY(OF_SIZE, size)

typedef struct maker {
    terms_t terms;
    const controls_t *controls;
    size_t runs;
    double *values;
    map_t shapes; /* of the terms so far, scaled to a greatest value of 1 */
    pool_t *pool;
} maker_t;

static const char *named(const char *pattern, const char *argument, pool_t *pool)
{
    char *text = heap_format("%s", "");
    for (; *pattern != '\0'; pattern++)
        heap_append(&text, "%.*s", *pattern == '#' ? 32 : 1, *pattern == '#' ? argument : pattern);
    return pool_take(pool, text);
}

/* A term that has no value for one rank gets 0 there. */
static void add(maker_t *maker, const char *name, basis_t basis, bool common)
{
    double greatest = 0, *values = maker->values;
    for (size_t i = 0; i < maker->runs; i++) {
        values[i] = isfinite(values[i]) ? values[i] : 0;
        greatest = fmax(greatest, values[i]);
    }
    if (greatest == 0)
        return;
    float *shape = heap_zeroed(maker->runs * sizeof(float));
    for (size_t i = 0; i < maker->runs; i++)
        shape[i] = (float)(values[i] / greatest);
    bool added;
    map_get(&maker->shapes, shape, maker->runs * sizeof(float), 1, &added);
    free(shape);
    if (added)
        HEAP_PUSH(maker->terms.items, maker->terms.count) =
            (term_t){name, basis, common, heap_copy(values, maker->runs * sizeof(double))};
}

/* With no `axes`, it is the grid that each run has told MPI. */
static void add_grid(maker_t *maker, uint32_t axes, basis_t basis)
{
    argument_t *runs = heap_zeroed(maker->runs * sizeof(*runs));
    for (size_t i = 0; i < maker->runs; i++) {
        const controls_t *controls = &maker->controls[i];
        runs[i].ranks = controls->ranks;
        runs[i].grid = axes != 0 ? grid_balanced(controls->ranks, axes) : controls->grid;
    }
    for (size_t k = 0; axis_names[k] != NULL; k++) {
        for (uint32_t axis = 0; axis < runs[0].grid.axes; axis++) {
            for (size_t i = 0; i < maker->runs; i++)
                maker->values[i] = axis_value(k, runs[i].grid.extents[axis], &runs[i]);
            const char *name = pool_format(maker->pool, "P%c", "xyzw"[axis]);
            add(maker, named(axis_names[k], name, maker->pool), basis, basis == BASIS_GRID);
        }
    }
    for (size_t k = 0; grid_names[k] != NULL; k++) {
        for (size_t i = 0; i < maker->runs; i++) {
            maker->values[i] = 0;
            for (uint32_t axis = 0; axis < runs[i].grid.axes; axis++)
                maker->values[i] += grid_value(k, runs[i].grid.extents[axis], &runs[i]);
        }
        add(maker, grid_names[k], basis, basis == BASIS_GRID);
    }
    free(runs);
}

static void add_grids(maker_t *maker, uint32_t axes)
{
    bool told = maker->controls[0].grid.axes != 0;
    for (size_t i = 0; i < maker->runs; i++)
        told &= maker->controls[i].grid.axes == maker->controls[0].grid.axes;
    if (told || axes != 0) {
        add_grid(maker, told ? 0 : axes, BASIS_GRID);
    } else {
        add_grid(maker, 2, BASIS_GUESSED);
        add_grid(maker, 3, BASIS_GUESSED);
    }
}

/* The size after the last stands for the product of all. */
static double size_of(const controls_t *controls, uint32_t which)
{
    double product = 1;
    for (uint32_t i = 0; i < controls->size_count; i++)
        if (i == which || which == controls->size_count)
            product *= (double)controls->sizes[i];
    return product;
}

static void add_products(maker_t *maker, size_t factors, uint32_t which)
{
    uint32_t count = maker->controls[0].size_count;
    const char *argument = count == 1       ? "N"
                           : which == count ? "(product of sizes)"
                                            : pool_format(maker->pool, "N%u", which + 1);
    for (size_t k = 0; size_names[k] != NULL; k++) {
        const char *name = named(size_names[k], argument, maker->pool);
        for (size_t f = 0; f < factors; f++) {
            term_t factor = maker->terms.items[f];
            for (size_t i = 0; i < maker->runs; i++)
                maker->values[i] =
                    factor.values[i] * size_value(k, size_of(&maker->controls[i], which), NULL);
            const char *times = factor.name[0] != '\0' && factor.name[0] != '/' ? "*" : "";
            add(maker, pool_format(maker->pool, "%s%s%s", name, times, factor.name), factor.basis,
                factor.common && k < COMMON_OF_SIZE);
        }
    }
}

static double reach_of(const controls_t *controls, size_t points)
{
    double reach = 0;
    for (uint32_t which = 0; which <= controls[0].size_count; which++) {
        double low = INFINITY, high = 0, value = 1;
        for (size_t i = 0; i <= points; i++) {
            value = which == 0 ? controls[i].ranks : size_of(&controls[i], which - 1);
            low = i < points ? fmin(low, value) : low;
            high = i < points ? fmax(high, value) : high;
        }
        reach += log2(fmax(1, fmax(value / high, low / value)));
    }
    return reach;
}

terms_t terms_make(const controls_t *controls, size_t points, uint32_t axes, pool_t *pool)
{
    maker_t maker = {.terms = {.points = points, .reach = reach_of(controls, points)},
                     .controls = controls,
                     .runs = points + 1,
                     .values = heap_zeroed((points + 1) * sizeof(double)),
                     .pool = pool};
    for (size_t k = 0; ranks_names[k] != NULL; k++) {
        for (size_t i = 0; i < maker.runs; i++)
            maker.values[i] = ranks_value(k, controls[i].ranks, NULL);
        add(&maker, named(ranks_names[k], "P", pool), BASIS_PLAIN, k < COMMON_OF_RANKS);
    }
    add_grids(&maker, axes);
    size_t factors = maker.terms.count;
    for (uint32_t which = 0; which <= controls[0].size_count; which++)
        add_products(&maker, factors, which);
    map_free(&maker.shapes);
    free(maker.values);
    return maker.terms;
}

void terms_free(terms_t *terms)
{
    for (size_t i = 0; i < terms->count; i++)
        free(terms->items[i].values);
    free(terms->items);
}
