/* Usage: calls [LEVEL]. Initialises MPI, with a thread level if one is given, and makes a few
 * calls; with MPI_THREAD_MULTIPLE, many more from threads. */
#include "tests/switch/programs/check.h"

#include <mpi.h>
#include <pthread.h>

enum {
    THREADS = 4,
    QUERIES = 20000
};

static void *query(void *unused)
{
    int size;
    for (int i = 0; i < QUERIES; i++)
        MPI_Type_size(MPI_INT, &size);
    return unused;
}

static void query_from_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, query, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    int rank, level = -1, error;
    if (argc > 1)
        MPI_Init_thread(&argc, &argv, (int)strtol(argv[1], NULL, 10), &level);
    else
        MPI_Init(&argc, &argv);
    MPI_Query_thread(&level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i <= rank; i++)
        MPI_Barrier(MPI_COMM_SELF);
    if (level == MPI_THREAD_MULTIPLE)
        query_from_threads();
    MPI_Pcontrol(1);
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() < 1);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Send(NULL, 0, MPI_INT, 1000, 0, MPI_COMM_WORLD), &error);
    CHECK(error == MPI_ERR_RANK);
    MPI_Finalize();
    fprintf(stderr, "level %d\n", level);
    return 0;
}
