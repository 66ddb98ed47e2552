/* Solves the generalised eigenproblem
 *
 *     | 0    X Y | |a|         | (X + rI)^2  0          | |a|
 *     | Y X  0   | |b|  =  rho | 0           (Y + sI)^2 | |b|
 */
#include "tool/report/methods/scale/kcca.h"

#include "tool/report/base/heap.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

typedef __typeof__(LAPACKE_dsygv) *solver_t;

/* It is opened on first use. Linked, it would be loaded by each rank's `strata run`, and a threaded
 * BLAS would start its threads there. These matrices are too small to need any. */
static solver_t solver(void)
{
    static const char *const names[] = {"liblapacke.so.3", "liblapacke.so", "libopenblas.so.0"};
    static solver_t found;
    for (size_t i = 0; found == NULL && i < sizeof(names) / sizeof(*names); i++) {
        setenv("OPENBLAS_NUM_THREADS", "1", 0);
        void *library = dlopen(names[i], RTLD_LAZY | RTLD_LOCAL);
        found = library != NULL ? (solver_t)dlsym(library, "LAPACKE_dsygv") : NULL;
    }
    return found;
}

bool kcca_available(void)
{
    return solver() != NULL;
}

void kcca_centre(double *kernel, size_t order, size_t samples)
{
    double *means = heap_zeroed(order * sizeof(double)), mean = 0;
    for (size_t i = 0; i < order; i++)
        for (size_t k = 0; k < samples; k++)
            means[i] += kernel[i * order + k] / (double)samples;
    for (size_t k = 0; k < samples; k++)
        mean += means[k] / (double)samples;
    for (size_t i = 0; i < order; i++)
        for (size_t k = 0; k < order; k++)
            kernel[i * order + k] += mean - means[i] - means[k];
    free(means);
}

typedef struct side {
    const double *kernel;
    size_t order;
    double ridge;
} side_t;

static side_t side_of(const double *kernel, size_t order, size_t samples, double ridge)
{
    double trace = 0;
    for (size_t i = 0; i < samples; i++)
        trace += kernel[i * order + i];
    return (side_t){kernel, order, ridge * fmax(trace, 1e-6)};
}

/* One block of a matrix of 2 n rows becomes the product of two regularised kernels. */
static void multiply(double *block, side_t a, side_t b, size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < n; k++)
                block[i * 2 * n + j] += (a.kernel[i * a.order + k] + (i == k ? a.ridge : 0)) *
                                        (b.kernel[j * b.order + k] + (j == k ? b.ridge : 0));
}

bool kcca_solve(kcca_t *kcca, const double *x, const double *y, size_t order, size_t samples,
                double ridge, double least)
{
    size_t n = samples, size = 2 * n;
    *kcca = (kcca_t){.samples = n};
    if (solver() == NULL)
        return false;
    double *left = heap_zeroed(size * size * sizeof(double));
    double *right = heap_zeroed(size * size * sizeof(double));
    double *values = heap_zeroed(size * sizeof(double));
    side_t first = side_of(x, order, n, ridge), second = side_of(y, order, n, ridge);
    multiply(left + n, (side_t){x, order, 0}, (side_t){y, order, 0}, n);
    multiply(right, first, first, n);
    multiply(right + n * size + n, second, second, n);
    lapack_int rows = (lapack_int)size;
    bool solved =
        solver()(LAPACK_ROW_MAJOR, 1, 'V', 'U', rows, left, rows, right, rows, values) == 0;

    kcca->correlations = heap_zeroed(n * sizeof(double));
    kcca->weights = heap_zeroed(n * n * sizeof(double));
    for (size_t column = size - 1; solved && column >= n && values[column] > least; column--) {
        /* The two sides share an eigenvector's length of 1 equally. */
        for (size_t i = 0; i < n; i++)
            kcca->weights[kcca->count * n + i] = M_SQRT2 * left[i * size + column];
        kcca->correlations[kcca->count++] = values[column];
    }
    free(left);
    free(right);
    free(values);
    return solved;
}

void kcca_free(kcca_t *kcca)
{
    free(kcca->correlations);
    free(kcca->weights);
}
