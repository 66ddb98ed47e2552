/* Tells work that comes back at even intervals. */
#include "tool/report/methods/model/rhythm.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

enum {
    MANY_BURSTS = 6, /* cells may then hold several, so that their spacing seems uneven */
};

double model_common_beyond(const series_t *series, const double *beyond)
{
    double *values = heap_copy(beyond, series->cell_count * sizeof(double));
    size_t count = series->cell_count, first = 0;
    model_quantile(values, count, 0);
    double second = values[count > 1 ? count - 2 : 0];
    while (first < count && values[first] <= fmax(second / 4, 0))
        first++;
    double common = model_quantile(values + first, count - first, 0.49);
    free(values);
    return common;
}

/* A cell above this holds a burst. */
static double notable_beyond(const series_t *series, const double *beyond)
{
    return model_common_beyond(series, beyond) / 3;
}

static bool is_even(const series_t *series, const double *beyond, const size_t *left_out)
{
    double notable = notable_beyond(series, beyond);
    double bursts = 0, first = 0, last = 0, end = -1, shortest = INFINITY, longest = 0;
    for (size_t i = 0; i < series->cell_count; i++) {
        const cell_t *cell = &series->cells[i];
        if (beyond[i] <= notable || i == left_out[0] || i == left_out[1] || i == left_out[2])
            continue;
        bool filled = cell->gap.sum > 0.6 * cell->gap.count * cell->gap.most;
        double start = filled ? cell->before + 1 : cell->gap.visit;
        if (start > end + 1) {
            shortest = bursts > 0 ? fmin(shortest, start - last) : shortest;
            longest = bursts > 0 ? fmax(longest, start - last) : longest;
            first = bursts++ > 0 ? first : start;
            last = start;
        }
        end = filled ? cell->before + cell->gap.count : start;
    }
    double margin = fmax(first, series->all.gap.count - last);
    bool even = bursts >= MANY_BURSTS ? longest <= 2.2 * (last - first) / (bursts - 1)
                                      : longest <= 1.34 * shortest;
    return bursts >= 2 && even && margin <= 1.34 * longest + 1;
}

/* Warm-up, the final output and one fault may each add a long visit between the periodic ones. */
bool model_is_periodic(const series_t *series, const double *beyond)
{
    size_t top = 0, last = series->cell_count - 1;
    for (size_t i = 1; i <= last; i++)
        top = beyond[i] > beyond[top] || top == 0 ? i : top;
    top = beyond[top] > 2 * model_common_beyond(series, beyond) ? top : SIZE_MAX;
    bool cold = series->cells[0].gap.visit == 1;
    bool closing = series->cells[last].gap.visit == series->all.gap.count;
    for (unsigned choice = 0; choice < 8; choice++) {
        size_t left_out[] = {choice & 1 && cold ? 0 : SIZE_MAX,
                             choice & 2 && closing ? last : SIZE_MAX, choice & 4 ? top : SIZE_MAX};
        if (is_even(series, beyond, left_out))
            return true;
    }
    return false;
}

rhythm_t model_rhythm_of(const series_t *series, const double *beyond)
{
    rhythm_t rhythm = {0};
    double notable = notable_beyond(series, beyond);
    for (size_t i = 0; i < series->cell_count; i++)
        if (beyond[i] > notable)
            HEAP_PUSH(rhythm.visits, rhythm.count) = series->cells[i].gap.visit;
    return rhythm;
}

bool model_keeps_step(const rhythm_t *rhythm, const series_t *series, const double *beyond)
{
    rhythm_t own = model_rhythm_of(series, beyond);
    size_t shared = 0;
    for (size_t i = 0, k = 0; i < own.count && k < rhythm->count;) {
        int order = ORDER(own.visits[i], rhythm->visits[k]);
        shared += order == 0;
        i += order <= 0;
        k += order >= 0;
    }
    free(own.visits);
    return 2 * shared > own.count && 2 * shared > rhythm->count;
}
