/* OpenMP threads that stay where they are: in nested regions, in a loop, in tasks, at a barrier. */
#include "director.h"

#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

static volatile int done;

static __attribute__((noinline)) void stay(void)
{
    arrive();
    sleep(1000);
    done++;
}

static __attribute__((noinline)) void inner(void)
{
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (int i = 0; i < 2; i++) {
        stay(); /* INNER */
        done++;
    }
    done++;
}

static __attribute__((noinline)) void left(void)
{
    inner();
    done++;
}

static __attribute__((noinline)) void right(void)
{
    inner();
    done--;
}

static __attribute__((noinline)) void nested(int sides)
{
#pragma omp parallel num_threads(3)
    {
        if (omp_get_thread_num() == 1)
            left();
        else if (omp_get_thread_num() == 2 && sides == 2)
            right();
        else if (omp_get_thread_num() == 0)
            stay();
        done++;
    }
    done++;
}

static __attribute__((noinline)) void tasks(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single
    for (int i = 0; i < 3; i++) {
#pragma omp task
        {
            stay(); /* TASK */
            done++;
        }
    }
    done++;
}

/* The master has long finished its part. */
static __attribute__((noinline)) void straggler(void)
{
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == 2)
            stay();
        done++;
    }
    done++;
}

static void sums(void)
{
    int sum = 0, parts = 0, tasked = 0;
#pragma omp parallel for schedule(runtime) reduction(+ : sum) num_threads(3)
    for (int i = 3; i < 100; i += 2)
        sum += i;
#pragma omp parallel for schedule(guided, 3) num_threads(3)
    for (int i = 0; i < 50; i++)
        __atomic_add_fetch(&parts, i, __ATOMIC_RELAXED);
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        __atomic_add_fetch(&parts, 10000, __ATOMIC_RELAXED);
#pragma omp section
        __atomic_add_fetch(&parts, 20000, __ATOMIC_RELAXED);
    }
#pragma omp parallel reduction(task, + : tasked) num_threads(3)
#pragma omp task in_reduction(+ : tasked)
    tasked += 7;
    printf("%d %d %d\n", sum, parts, tasked);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#ifndef FLAT
    omp_set_max_active_levels(2);
#endif
    sums();
    int sides = strcmp(argv[1], "nested") == 0 ? 2 : strcmp(argv[1], "one-sided") == 0;
    if (sides > 0) {
        terminate_when(1 + 2 * sides);
        nested(sides);
    } else if (strcmp(argv[1], "tasks") == 0) {
        terminate_when(3);
        tasks();
    } else {
        terminate_when(1);
        straggler();
    }
    MPI_Finalize();
    return 0;
}
