/* Usage: threads LEVEL. Makes the same calls from OpenMP threads at any thread level. */
#include "mistakes.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

static atomic_int stage;

/* Keeps its thread inside MPI_Comm_dup until the other has made its calls. */
static int linger(MPI_Comm comm, int key, void *context, void *value, void *copy, int *copied)
{
    (void)comm, (void)key, (void)context, (void)value, (void)copy;
    stage = 1;
    while (stage != 2)
        sched_yield();
    *copied = 0;
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    const char *const names[] = {"single", "funneled", "serialized", "multiple"};
    const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                          MPI_THREAD_MULTIPLE};
    int level = 0, provided, key, flag;
    while (level < 3 && strcmp(argv[1], names[level]) != 0)
        level++;
    MPI_Comm copy;
    MPI_Init_thread(&argc, &argv, levels[level], &provided); /* the start */
    MPI_Comm_create_keyval(linger, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(WORLD, key, NULL);
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1) {
            MPI_Is_thread_main(&flag);
            MPI_Barrier(SELF); /* in turn */
        }
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            MPI_Comm_dup(WORLD, &copy);
        } else {
            while (stage != 1)
                sched_yield();
            BAD(MPI_Barrier(SELF));  /* at once, apart */
            BAD(MPI_Barrier(WORLD)); /* at once, together */
            stage = 2;
        }
    }
    MPI_Comm_free(&copy);
    MPI_Finalize();
    return 0;
}
