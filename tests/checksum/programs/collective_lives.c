/* Correct programs whose collectives begin and end at awkward times, chosen by the argument. */
#include <malloc.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#if MPI_VERSION < 4 && OMPI_MAJOR_VERSION < 5
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

enum {
    PAGE = 4096,
    LONG = 300000
};

static int rank, size;

/* Rank 1 starts only when rank 0 has completed, so rank 0 can have heard nothing from it. By then
 * the buffer and the datatype are gone. */
static void root_far_ahead(void)
{
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Request request;
    int *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_vector(4, 1, 3, MPI_INT, &type);
    MPI_Type_commit(&type);
    while (rank == 1 && access("done", F_OK) != 0)
        usleep(1000);
    MPI_Ibcast(page, 1, type, 0, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Bcast(page, 1, type, 0, comm);
    MPI_Type_free(&type);
    munmap(page, PAGE);
    if (rank == 0)
        fclose(fopen("done", "w"));
    MPI_Comm_free(&comm);
}

/* Rank 0 tests a long reduction while rank 1, which has started it, stays out of MPI. */
static void test_does_not_block(void)
{
    static double terms[LONG], sums[LONG];
    MPI_Request request;
    for (int i = 0; i < LONG; i++)
        terms[i] = i + rank;
    MPI_Iallreduce(terms, sums, LONG, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    for (int i = 0, done; rank == 0 && i < 100; i++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (rank == 0)
        fclose(fopen("tested", "w"));
    while (rank == 1 && access("tested", F_OK) != 0)
        usleep(1000);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void persistent_in_any_order(void)
{
    int terms[2], results[2];
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++)
        MPI_Allreduce_init(&terms[i], &results[i], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD,
                           MPI_INFO_NULL, &requests[i]);
    for (int round = 0; round < 3; round++) {
        terms[0] = rank + round;
        terms[1] = 100 * terms[0];
        MPI_Start(&requests[rank % 2]);
        MPI_Start(&requests[1 - rank % 2]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void *reduce_often(void *comm)
{
    for (int i = 0, sum; i < 50; i++)
        MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, *(MPI_Comm *)comm);
    return NULL;
}

static void in_threads(void)
{
    MPI_Comm comms[2];
    pthread_t thread;
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]);
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    pthread_create(&thread, NULL, reduce_often, &comms[0]);
    reduce_often(&comms[1]);
    pthread_join(thread, NULL);
    MPI_Comm_free(&comms[0]);
    MPI_Comm_free(&comms[1]);
}

static int last_words(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    return MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void awkward(void)
{
    int key;
    root_far_ahead();
    test_does_not_block();
    persistent_in_any_order();
    in_threads();
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last_words, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void subtract(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] -= ((int *)in)[i];
}

/* Three calls that cannot be checked, and one that can. */
static void user_operator(void)
{
    MPI_Op op;
    int result = 0;
    MPI_Op_create(subtract, 0, &op);
    MPI_Allreduce(&rank, &result, 1, MPI_INT, op, MPI_COMM_WORLD);
    MPI_Reduce(&rank, &result, 1, MPI_INT, op, 0, MPI_COMM_WORLD);
    MPI_Reduce_local(&rank, &result, 1, MPI_INT, op);
    MPI_Allreduce(&rank, &result, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Op_free(&op);
}

static void abort_if_wrong(void)
{
    int one = 1, sum = 0;
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* then a crash */
    if (sum != size)
        abort();
}

static size_t heap_after(int calls)
{
    for (int i = 0, sum = 0; i < calls; i++) {
        MPI_Bcast(&sum, 1, MPI_INT, 0, MPI_COMM_WORLD);
        if (i % 10 == 0)
            MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return mallinfo2().uordblks;
}

static void flat_memory(void)
{
    size_t early = heap_after(500), late = heap_after(5000);
    if (late > early + 100000)
        printf("the heap grew from %zu to %zu bytes\n", early, late);
}

/* Rank 0 gets further ahead than checks are kept for. */
static void backlog(void)
{
    MPI_Request request;
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 17000; i++) {
        MPI_Ibcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(argv[1], "awkward") == 0)
        awkward();
    else if (strcmp(argv[1], "user") == 0)
        user_operator();
    else if (strcmp(argv[1], "crash") == 0)
        abort_if_wrong();
    else if (strcmp(argv[1], "backlog") == 0)
        backlog();
    else
        flat_memory();
    MPI_Finalize();
    return 0;
}
