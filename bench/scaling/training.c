/* Usage: training FEATURES. Prints the processor seconds that the method takes to predict a run of
 * 64 ranks from four baselines. No two features are alike, and a quarter are noisy. */
#include "tests/scale/synthetic.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

static double law(size_t feature, const controls_t *run, uint32_t rank)
{
    double p = run->ranks, weight = 100 + (double)feature;
    switch (feature % 4) {
    case 0:
        return weight * ceil(log2(p));
    case 1:
        return rank == 0 ? weight * (p - 1) : weight;
    case 2:
        return floor(1000 * weight / p) + (rank < feature % run->ranks);
    default:
        return weight * (1 + (double)(mixed(feature * 64 + run->ranks + rank % 2) % 100) / 1000);
    }
}

int main(int argc, char **argv)
{
    static const uint32_t sizes[] = {2, 4, 8, 16, 64};
    static made_up_t made;
    size_t features = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
    for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
        make_up_run(&made, (controls_t){.ranks = sizes[i]}, features, law);
    clock_t began = clock();
    const outlook_t *outlook = conclude_made_up(&made);
    printf("%.3f %zu\n", (double)(clock() - began) / CLOCKS_PER_SEC, outlook->predicted_count);
    return 0;
}
