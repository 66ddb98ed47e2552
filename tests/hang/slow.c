/* Correct programs for 4 ranks that look deadlocked for a while. "stall" waits for a file named go,
 * and the others for three seconds. */
#include "cases.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>

static void work(void)
{
    for (int i = 0; i < 30; i++)
        usleep(100000);
}

/* Rank 0 waits all the while. */
static void others_work(void)
{
    for (int i = 0; rank > 0 && i < 60; i++) {
        usleep(50000);
        MPI_Sendrecv(&value, 1, MPI_INT, rank % 3 + 1, 0, &other, 1, MPI_INT, (rank + 1) % 3 + 1, 0,
                     WORLD, IGNORE);
    }
    MPI_Barrier(WORLD);
}

static void spawned(void)
{
    MPI_Comm family;
    MPI_Comm_get_parent(&family);
    if (family == MPI_COMM_NULL) {
        MPI_Comm_spawn(program_invocation_name, (char *[]){"spawned", NULL}, 1, MPI_INFO_NULL, 0,
                       WORLD, &family, MPI_ERRCODES_IGNORE);
    } else {
        for (int i = 0; i < 60; i++, usleep(50000))
            MPI_Barrier(WORLD);
    }
    MPI_Barrier(family);
    MPI_Comm_disconnect(&family);
}

static void stall(void)
{
    for (; rank == 2 && access("go", F_OK) != 0; usleep(100000)) { /* stalled */
    }
    MPI_Barrier(WORLD); /* after the stall */
}

static void all_compute(void)
{
    work();
    MPI_Barrier(WORLD);
}

/* Ranks 0 and 1 seem to wait for each other, but for the wildcard and the buffered send. */
static void escapes(void)
{
    if (rank == 0) {
        MPI_Sendrecv(&value, 1, MPI_INT, 1, 1, &other, 1, MPI_INT, MPI_ANY_SOURCE, 2, WORLD,
                     IGNORE);
        MPI_Send(&value, 1, MPI_INT, 1, 3, WORLD);
    } else if (rank == 1) {
        MPI_Request requests[2];
        MPI_Irecv(&value, 1, MPI_INT, 0, 3, WORLD, &requests[0]);
        MPI_Irecv(&other, 1, MPI_INT, 2, 4, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Recv(&value, 1, MPI_INT, 0, 1, WORLD, IGNORE);
    } else if (rank == 2) {
        MPI_Recv(&value, 1, MPI_INT, 3, 5, WORLD, IGNORE);
        MPI_Send(&value, 1, MPI_INT, 1, 4, WORLD);
    } else {
        work();
        MPI_Send(&value, 1, MPI_INT, 0, 2, WORLD);
        MPI_Send(&value, 1, MPI_INT, 2, 5, WORLD);
    }
}

static void *send_later(void *unused)
{
    work();
    MPI_Send(&other, 1, MPI_INT, rank ^ 1, 0, WORLD);
    return unused;
}

static void thread_sends(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, send_later, NULL);
    MPI_Recv(&value, 1, MPI_INT, rank ^ 1, 0, WORLD, IGNORE);
    pthread_join(thread, NULL);
}

static int farewell(MPI_Comm comm, int key, void *attribute, void *state)
{
    (void)comm, (void)key, (void)attribute, (void)state;
    work();
    return MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
}

/* Rank 0 is in MPI_Finalize, and will still send. */
static void callback_sends(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, &key, NULL);
    if (rank == 0)
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, IGNORE);
}

static jmp_buf recovery;

static void recover(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(recovery, 1);
}

/* Rank 0 never returns from a receive, and yet is not in it. */
static void jumps_out(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(recover, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (rank == 0 && setjmp(recovery) == 0)
        MPI_Recv(&value, -1, MPI_INT, 1, 0, WORLD, IGNORE);
    for (double until = MPI_Wtime() + 3; rank == 0 && MPI_Wtime() < until;)
        MPI_Iprobe(1, 1, WORLD, &other, IGNORE);
    MPI_Barrier(WORLD);
}

/* Rank 1 needs only the root to leave the broadcast, which rank 3 has not reached. */
static void slow_root(void)
{
    if (rank == 0)
        work();
    if (rank == 3)
        MPI_Recv(&other, 1, MPI_INT, 1, 0, WORLD, IGNORE);
    MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
    if (rank == 1)
        MPI_Send(&other, 1, MPI_INT, 3, 0, WORLD);
}

int main(int argc, char **argv)
{
    static const test_case_t cases[] = {{"others-work", others_work},
                                        {"spawned", spawned},
                                        {"stall", stall},
                                        {"jumps-out", jumps_out},
                                        {"slow-root", slow_root},
                                        {"all-compute", all_compute},
                                        {"escapes", escapes},
                                        {"thread-sends", thread_sends},
                                        {"callback-sends", callback_sends},
                                        {0}};
    return run_case(argc, argv, cases);
}
