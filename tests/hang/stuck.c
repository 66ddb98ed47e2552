/* Programs that never end, for 4 ranks. Comments mark the lines that a report must name. */
#include "cases.h"

#include <pthread.h>
#include <signal.h>

enum {
    LARGE = 1 << 20
};

static int large[LARGE];
static volatile int converged;

static void refine(void)
{
    for (; !converged; usleep(1000)) { /* endless */
    }
}

static void loop(void)
{
    for (int step = 0; step < 9; step++) {
        if (rank == 2 && step == 5)
            refine();
        MPI_Sendrecv(&value, 1, MPI_INT, (rank + 1) % size, 0, &other, 1, MPI_INT,
                     (rank + size - 1) % size, 0, WORLD, IGNORE);
        MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, WORLD); /* after the loop */
    }
}

static void no_work(void)
{
    for (int step = 0; step < 9; step++) {
        if (rank == 3 && step == 4)
            continue;
        MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, WORLD); /* skipped */
    }
}

static void other_path(void)
{
    MPI_Comm row;
    MPI_Comm_split(WORLD, 0, size - rank, &row);
    MPI_Comm_set_name(row, "the row");
    if (rank == 1)
        MPI_Barrier(row); /* other path */
    else
        MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, row);
}

static void skip_to_receive(void)
{
    if (rank != 2)
        MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Send(&value, 1, MPI_INT, 2, 0, WORLD);
    if (rank == 2)
        MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, IGNORE); /* past the barrier */
}

static void lone_barrier(void)
{
    if (rank == 1)
        MPI_Barrier(WORLD); /* lone barrier */
}

static void error_return(void)
{
    if (rank == 1)
        return;
    MPI_Recv(&value, 1, MPI_INT, 1, 3, WORLD, IGNORE); /* deserted */
}

static void send_first(void)
{
    MPI_Send(large, LARGE, MPI_INT, (rank + 1) % size, 5, WORLD); /* all send */
    MPI_Recv(large, LARGE, MPI_INT, (rank + size - 1) % size, 5, WORLD, IGNORE);
}

static void collective_first(void)
{
    if (rank == 3)
        MPI_Recv(&value, 1, MPI_INT, 0, 6, WORLD, IGNORE); /* awaits the transfer */
    MPI_Barrier(WORLD);                                    /* too early */
    if (rank == 0)
        MPI_Send(&value, 1, MPI_INT, 3, 6, WORLD);
}

static void *library_setup(void *unused)
{
    MPI_Comm own;
    MPI_Comm_dup(WORLD, &own); /* hidden dup */
    return unused;
}

static void thread_dup(void)
{
    pthread_t thread;
    if (rank == 2) {
        pthread_create(&thread, NULL, library_setup, NULL);
        pthread_join(thread, NULL);
    }
    MPI_Barrier(WORLD);
}

static void wrong_tag(void)
{
    for (int tag = 0; tag < 100; tag++) {
        if (rank == 0)
            MPI_Send(&value, 1, MPI_INT, 1, tag < 99 ? tag : 115, WORLD); /* wrong send */
        if (rank == 1)
            MPI_Recv(&value, 1, MPI_INT, 0, tag, WORLD, IGNORE); /* wrong receive */
    }
    MPI_Barrier(WORLD);
}

static void pairs(void)
{
    MPI_Request requests[2];
    MPI_Isend(&value, 1, MPI_INT, rank ^ 1, 1, WORLD, &requests[0]);
    MPI_Irecv(&other, 1, MPI_INT, rank ^ 1, 1, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Irecv(&value, 1, MPI_INT, rank ^ 1, 1, WORLD, &requests[0]); /* never answered */
    MPI_Irecv(&other, 1, MPI_INT, rank ^ 1, 2, WORLD, &requests[1]);
    MPI_Waitany(2, requests, &value, IGNORE); /* waitany */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void one_result_too_many(void)
{
    if (rank > 0)
        MPI_Send(&value, 1, MPI_INT, 0, rank, WORLD);
    for (int i = 0; rank == 0 && i < size; i++)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE); /* wildcard */
    MPI_Barrier(WORLD);
}

static void polling(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1)
        MPI_Irecv(&value, 1, MPI_INT, 0, 4, WORLD, &request); /* polled for */
    for (int done = 0; !done; usleep(200)) {
        MPI_Iprobe(0, 9, WORLD, &other, IGNORE);
        MPI_Test(&request, &done, IGNORE);
    }
    MPI_Wait(&request, IGNORE);
    MPI_Barrier(WORLD);
}

static void fence(void)
{
    MPI_Win window;
    int *base;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_fence(0, window);
    if (rank != 3)
        MPI_Win_fence(0, window);
    MPI_Barrier(WORLD); /* no fence */
}

static void stopped(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1) {
        usleep(500000);
        raise(SIGSTOP);
        pause();
    }
    MPI_Barrier(WORLD);
}

static void *listen_for_orders(void *unused)
{
    for (int found = 0; !found; usleep(200))
        MPI_Iprobe(MPI_ANY_SOURCE, 77, WORLD, &found, IGNORE);
    return unused;
}

static void thread_polls(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, listen_for_orders, NULL);
    loop();
}

static void leave(int number)
{
    _Exit(number - SIGTERM);
}

static void handles_term(void)
{
    signal(SIGTERM, leave);
    loop();
}

/* Rank 0 aborts when a file named go appears. */
static void gives_up(void)
{
    MPI_Request request;
    if (rank == 2)
        refine();
    MPI_Ibarrier(WORLD, &request);
    for (int done = 0; rank == 0 && !done; usleep(200))
        if (MPI_Test(&request, &done, IGNORE) != MPI_SUCCESS || access("go", F_OK) == 0)
            MPI_Abort(WORLD, 3);
    MPI_Wait(&request, IGNORE);
}

static void refused_collective(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 0)
        MPI_Bcast(&value, 1, MPI_INT, size, WORLD);
    loop();
}

/* Ranks 2 and 3 go on for ever. */
static void partial(void)
{
    if (rank < 2)
        MPI_Recv(&value, 1, MPI_INT, rank ^ 1, 0, WORLD, IGNORE); /* head to head */
    for (; !converged; usleep(20000))
        MPI_Sendrecv(&value, 1, MPI_INT, rank ^ 1, 0, &other, 1, MPI_INT, rank ^ 1, 0, WORLD,
                     IGNORE);
}

int main(int argc, char **argv)
{
    static const test_case_t cases[] = {{"loop", loop},
                                        {"no-work", no_work},
                                        {"other-path", other_path},
                                        {"skip-to-receive", skip_to_receive},
                                        {"lone-barrier", lone_barrier},
                                        {"error-return", error_return},
                                        {"send-first", send_first},
                                        {"collective-first", collective_first},
                                        {"thread-dup", thread_dup},
                                        {"wrong-tag", wrong_tag},
                                        {"pairs", pairs},
                                        {"wildcard", one_result_too_many},
                                        {"polling", polling},
                                        {"fence", fence},
                                        {"stopped", stopped},
                                        {"thread-polls", thread_polls},
                                        {"handles-term", handles_term},
                                        {"gives-up", gives_up},
                                        {"refused", refused_collective},
                                        {"partial", partial},
                                        {0}};
    const char *launched_as = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK");
    if (strcmp(argv[1], "before-init") == 0 && launched_as != NULL && launched_as[0] == '1')
        pause();
    return run_case(argc, argv, cases);
}
