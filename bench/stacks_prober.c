/* A module that samples its process all the time, and prints at MPI_Finalize how that went: the
 * stacks of the application's threads, how many of them were whole, and milliseconds per sample. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strata/stacks.h>
#include <time.h>

enum {
    CAPACITY = 64
};

static const strata_stacks_t *stacks;
static pthread_t prober;
static atomic_bool over;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static void *probe(void *unused)
{
    long samples = 0, wanted = 0, whole = 0;
    double start = milliseconds();
    pthread_setname_np(pthread_self(), "strata-prober");
    for (; !over; samples++) {
        strata_sampled_t threads[CAPACITY];
        size_t count = stacks->sample(threads, CAPACITY);
        for (size_t i = 0; i < count && i < CAPACITY; i++) {
            wanted += threads[i].application;
            whole += threads[i].application && threads[i].whole;
        }
    }
    printf("probed %ld %ld %f\n", wanted, whole, (milliseconds() - start) / (double)samples);
    fflush(stdout);
    return unused;
}

int MPI_Finalize(void)
{
    over = true;
    pthread_join(prober, NULL);
    return PMPI_Finalize();
}

static void prober_start(void)
{
    pthread_create(&prober, NULL, probe, NULL);
}

static strata_status_t prober_open(strata_instance_t *self, const void *config)
{
    (void)config;
    return strata_stacks_subscribe(self, &stacks);
}

STRATA_MODULE(prober, .needs = "stacks", .open = prober_open, .start = prober_start);
