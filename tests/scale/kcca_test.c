/* Checks the kernel analysis against two computations that use neither LAPACK nor its code. */
#include "tests/scale/synthetic.h"
#include "tool/report/methods/scale/kcca.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>

enum {
    N = 30
};

static double x[N][2], y[N][2], kx[N * N], ky[N * N];

static double uniform(uint64_t seed)
{
    return (double)(mixed(seed) % 2001) / 1000 - 1;
}

static int make_samples(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < N; i++) {
        x[i][0] = 3 + uniform(4 * i);
        x[i][1] = uniform(4 * i + 1);
        y[i][0] = 2 * x[i][0] - x[i][1] + uniform(4 * i + 2);
        y[i][1] = x[i][1] * x[i][1] + x[i][1] / 3 + uniform(4 * i + 3) / 2;
    }
    return 0;
}

static void fill(double *kernel, double (*points)[2], bool gaussian)
{
    for (size_t i = 0; i < N; i++) {
        for (size_t k = 0; k < N; k++) {
            double apart = hypot(points[i][0] - points[k][0], points[i][1] - points[k][1]);
            kernel[i * N + k] = gaussian
                                    ? exp(-apart * apart)
                                    : points[i][0] * points[k][0] + points[i][1] * points[k][1];
        }
    }
}

static kcca_t solve(bool gaussian, double ridge)
{
    kcca_t kcca;
    fill(kx, x, gaussian);
    fill(ky, y, gaussian);
    kcca_centre(kx, N, N);
    kcca_centre(ky, N, N);
    assert_true(kcca_solve(&kcca, kx, ky, N, N, ridge, 0.01));
    return kcca;
}

typedef struct square {
    double at[2][2];
} square_t;

static square_t covariance(double (*a)[2], double (*b)[2])
{
    square_t c;
    for (int j = 0; j < 4; j++) {
        double sum_a = 0, sum_b = 0, sum = 0;
        for (size_t i = 0; i < N; i++) {
            sum_a += a[i][j / 2];
            sum_b += b[i][j % 2];
            sum += a[i][j / 2] * b[i][j % 2];
        }
        c.at[j / 2][j % 2] = sum - sum_a * sum_b / N;
    }
    return c;
}

static double determinant(square_t a)
{
    return a.at[0][0] * a.at[1][1] - a.at[0][1] * a.at[1][0];
}

static square_t inverse_times(square_t a, square_t b)
{
    square_t c;
    for (int k = 0; k < 2; k++) {
        c.at[0][k] = (a.at[1][1] * b.at[0][k] - a.at[0][1] * b.at[1][k]) / determinant(a);
        c.at[1][k] = (a.at[0][0] * b.at[1][k] - a.at[1][0] * b.at[0][k]) / determinant(a);
    }
    return c;
}

/* The squared correlations are the eigenvalues of Cxx^-1 Cxy Cyy^-1 Cyx. */
static void linear_kernels_give_the_classical_correlations(void **state)
{
    (void)state;
    square_t a = inverse_times(covariance(x, x), covariance(x, y));
    square_t b = inverse_times(covariance(y, y), covariance(y, x));
    double trace = 0, product = determinant(a) * determinant(b);
    for (int j = 0; j < 4; j++)
        trace += a.at[j / 2][j % 2] * b.at[j % 2][j / 2];
    double root = sqrt(trace * trace / 4 - product);
    kcca_t kcca = solve(false, 1e-6);
    assert_int_equal(kcca.count, 2);
    assert_float_equal(kcca.correlations[0], sqrt(trace / 2 + root), 1e-4);
    assert_float_equal(kcca.correlations[1], sqrt(trace / 2 - root), 1e-4);
    kcca_free(&kcca);
}

/* v becomes K (K + rI)^-1 v, by Gauss-Seidel, with K centred here as H K H. */
static void smooth(double *v, const double *raw, double ridge)
{
    double kernel[N][N] = {{0}}, solution[N] = {0}, trace = 0;
    for (size_t i = 0; i < (size_t)N * N; i++)
        for (size_t j = 0; j < (size_t)N * N; j++)
            kernel[i / N][i % N] +=
                ((i / N == j / N) - 1.0 / N) * raw[j] * ((j % N == i % N) - 1.0 / N);
    for (size_t i = 0; i < N; i++)
        trace += kernel[i][i];
    for (size_t step = 0; step < (size_t)300 * N; step++) {
        size_t i = step % N;
        double rest = v[i] - ridge * trace * solution[i];
        for (size_t k = 0; k < N; k++)
            rest -= kernel[i][k] * solution[k];
        solution[i] += rest / (kernel[i][i] + ridge * trace);
    }
    for (size_t i = 0; i < N; i++)
        v[i] -= ridge * trace * solution[i];
}

static double normalise(double *v)
{
    double length = 0;
    for (size_t i = 0; i < N; i++)
        length = hypot(length, v[i]);
    for (size_t i = 0; i < N; i++)
        v[i] /= length;
    return length;
}

/* The first correlation is the greatest singular value of the product of the two smoothers. */
static void gaussian_kernels_agree_with_power_iteration(void **state)
{
    (void)state;
    const double ridge = 0.02;
    double v[N], square = 0, variate[N] = {0}, cosine = 0;
    fill(kx, x, true);
    fill(ky, y, true);
    for (size_t i = 0; i < N; i++)
        v[i] = uniform(1000 + i);
    for (int round = 0; round < 40; round++) {
        for (int k = 0; k < 4; k++)
            smooth(v, k % 3 == 0 ? kx : ky, ridge);
        square = normalise(v);
    }
    smooth(v, kx, ridge);
    normalise(v);

    kcca_t kcca = solve(true, ridge);
    assert_float_equal(kcca.correlations[0], sqrt(square), 1e-5);
    for (size_t i = 0; i < (size_t)N * N; i++)
        variate[i / N] += kx[i] * kcca.weights[i % N];
    normalise(variate);
    for (size_t i = 0; i < N; i++)
        cosine += variate[i] * v[i];
    assert_float_equal(fabs(cosine), 1, 1e-5);
    kcca_free(&kcca);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_kernels_give_the_classical_correlations),
        cmocka_unit_test(gaussian_kernels_agree_with_power_iteration),
    };
    return cmocka_run_group_tests(tests, make_samples, NULL);
}
