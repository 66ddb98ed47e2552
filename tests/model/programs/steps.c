/* A time-step loop with the habits of healthy programs, and one fault. Arguments are NAME=NUMBER or
 * a bare NAME for 1; times are milliseconds.
 *
 *   steps, work, phase    the steps, a step's work, and the steps between calls of MPI_Pcontrol
 *   clock, naps           work spins until a time on the wall, or sleeps
 *   warmup, setup         the first step is long; rank 0 has work before the loop and after it
 *   log, checkpoint       rank 0 has more work in every step, or in every tenth
 *   rotate, kinds         the ranks take turns at more work; heavy and light steps alternate
 *   edges, tilt, random   the outer ranks have more work; the last has; all have a random amount
 *   master, polls, lone   rank 0 deals out tasks; ranks wait by MPI_Test; only rank 0 counts phases
 *   chain, open           the outer ranks leave out a call; they name MPI_PROC_NULL
 *   peak                  prints the most KiB that the rank had
 *   rank, first, last, every    who has the fault, and in which steps
 *   sleep, compute, thread, process, twice, skip, void, stop    the faults */
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    HOGS = 12
};

static char **arguments;
static int rank, size;

static double option(const char *name, double fallback)
{
    size_t length = strlen(name);
    for (char **at = arguments + 1; *at != NULL; at++)
        if (strncmp(*at, name, length) == 0 && ((*at)[length] == '=' || (*at)[length] == '\0'))
            fallback = (*at)[length] == '=' ? strtod(*at + length + 1, NULL) : 1;
    return fallback;
}

static double milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void spin(clockid_t clock, double length)
{
    for (double end = milliseconds(clock) + length; milliseconds(clock) < end;)
        for (volatile int i = 0; i < 2000; i++) {
        }
}

static void compute(double length)
{
    spin(option("clock", 0) != 0 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, length);
}

static void work(double length)
{
    if (option("naps", 0) != 0)
        usleep((useconds_t)(length * 1000));
    else
        compute(length);
}

static void *be_busy(void *unused)
{
    spin(CLOCK_THREAD_CPUTIME_ID, option("thread", 0));
    return unused;
}

/* The rank and its children share one core for a while. */
static void start_hogs(void)
{
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof(core), &core);
    for (int i = 0; i < HOGS; i++) {
        if (fork() == 0) {
            spin(CLOCK_MONOTONIC, option("process", 0));
            _exit(0);
        }
    }
}

static int is_faulty(int step)
{
    int first = (int)option("first", 0);
    return rank == (int)option("rank", -1) && step >= first && step <= option("last", first) &&
           (step - first) % (int)option("every", 1) == 0;
}

static pthread_t helper;
static int helping;

static void misbehave(void)
{
    if (option("sleep", 0) > 0)
        usleep((useconds_t)(option("sleep", 0) * 1000));
    compute(option("compute", 0));
    if (option("thread", 0) > 0 && !helping)
        helping = pthread_create(&helper, NULL, be_busy, NULL) == 0;
    if (option("process", 0) > 0)
        start_hogs();
    while (option("stop", 0) != 0)
        sleep(1);
}

static double work_of(int step)
{
    double length = option("work", 2);
    if (step / 5 % 2 == 1)
        length *= fmax(option("kinds", 0), 1);
    if (rank == 0 || rank == size - 1)
        length *= fmax(option("edges", 0), 1);
    if (rank == size - 1)
        length *= fmax(option("tilt", 0), 1);
    if (option("random", 0) != 0)
        length *= -log(1 - drand48());
    length += step == 0 ? option("warmup", 0) * (1 + rank % 3) / 3 : 0;
    length += step % size == rank ? option("rotate", 0) : 0;
    if (rank == 0)
        length += option("log", 0) + (step % 10 == 9 ? option("checkpoint", 0) : 0);
    return length;
}

static void exchange(int step)
{
    MPI_Request request;
    int right = (rank + 1) % size, left = (rank + size - 1) % size, got, done = 0;
    int sends = is_faulty(step) ? 1 + (int)option("twice", 0) - (int)option("skip", 0) : 1;
    if (option("open", 0) != 0) {
        left = rank > 0 ? left : MPI_PROC_NULL;
        right = rank < size - 1 ? right : MPI_PROC_NULL;
    }
    if (is_faulty(step) && option("void", 0) != 0)
        right = MPI_PROC_NULL;
    MPI_Irecv(&got, 1, MPI_INT, left, step, MPI_COMM_WORLD, &request); /* receive */
    for (int i = 0; i < sends; i++)
        MPI_Send(&step, 1, MPI_INT, right, step, MPI_COMM_WORLD); /* send */
    for (useconds_t nap = 50; option("polls", 0) != 0 && !done; nap *= 2) {
        usleep(nap);
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* before */
    if (option("chain", 0) != 0 && rank > 0)
        MPI_Recv(&got, 1, MPI_INT, left, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (option("chain", 0) != 0 && rank < size - 1)
        MPI_Send(&step, 1, MPI_INT, right, step, MPI_COMM_WORLD);
}

/* MPICH 5 fails in MPI_Finalize if a message is left over. */
static void drain_unseen(void)
{
    for (int i = 0, found, got; i < 1000; i++) {
        PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        if (found)
            PMPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                      MPI_STATUS_IGNORE);
    }
}

static void run_steps(int steps, int phase)
{
    for (int step = 0, sum; step < steps; step++) {
        if (phase > 0 && step % phase == 0 && (rank == 0 || option("lone", 0) == 0))
            MPI_Pcontrol(1);
        exchange(step);
        work(work_of(step));
        if (is_faulty(step))
            misbehave();
        MPI_Allreduce(&step, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* after */
    }
}

static void deal_tasks(int tasks)
{
    for (int task = 0; task < tasks + size - 1; task++) {
        MPI_Status status;
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        MPI_Send(NULL, 0, MPI_INT, status.MPI_SOURCE, task < tasks, MPI_COMM_WORLD);
    }
}

static void do_tasks(void)
{
    for (int done = 0;; done++) {
        MPI_Status status;
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(NULL, 0, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status); /* task */
        if (status.MPI_TAG == 0)
            return;
        work(work_of(done));
        if (is_faulty(done))
            misbehave();
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    arguments = argv;
    srand48((long)option("random", 0) * size + rank);
    int steps = (int)option("steps", 40);

    work(rank == 0 ? option("setup", 0) : 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (option("master", 0) == 0)
        run_steps(steps, (int)option("phase", 0));
    else if (rank == 0)
        deal_tasks(steps * (size - 1));
    else
        do_tasks();
    work(rank == 0 ? option("setup", 0) : 0);

    MPI_Barrier(MPI_COMM_WORLD);
    if (option("twice", 0) != 0)
        drain_unseen();
    while (option("process", 0) > 0 && wait(NULL) > 0) {
    }
    struct rusage usage;
    if (option("peak", 0) != 0 && getrusage(RUSAGE_SELF, &usage) == 0)
        printf("%ld\n", usage.ru_maxrss);
    MPI_Finalize();
    if (helping)
        pthread_join(helper, NULL);
    return 0;
}
