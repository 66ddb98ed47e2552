/* A module through which a test program has itself sampled: MPI_Get_version takes the samples, and
 * answers with the numbers of the application's threads that wait and that do not. */
#include <strata/stacks.h>

static const strata_stacks_t *stacks;

int MPI_Get_version(int *waiting, int *active)
{
    strata_sampled_t threads[64];
    size_t count = stacks->sample(threads, 64);
    *waiting = *active = 0;
    for (size_t i = 0; i < count && i < 64; i++)
        *(threads[i].waiting ? waiting : active) += threads[i].application;
    return MPI_SUCCESS;
}

static strata_status_t sampler_open(strata_instance_t *self, const void *config)
{
    (void)config;
    return strata_stacks_subscribe(self, &stacks);
}

STRATA_MODULE(sampler, .needs = "stacks", .open = sampler_open);
