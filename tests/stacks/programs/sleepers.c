/* Threads in every kind of wait are sampled again and again, and none may notice. */
#include "director.h"

#include <alloca.h>
#include <errno.h>
#include <mpi.h>
#include <poll.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>

enum {
    LONG_MS = 1000 * 1000,
    BULK = 1 << 20
};

static volatile int over, naps;
static int silent[2], full[2];
static sem_t never;

static void disturbed(const char *what)
{
    printf("disturbed: %s\n", what);
    fflush(stdout);
}

#define SLEEPER(name, call)                                                                        \
    static void *in_##name(void *unused)                                                           \
    {                                                                                              \
        arrive();                                                                                  \
        (void)!(call);                                                                             \
        disturbed(#name);                                                                          \
        return unused;                                                                             \
    }

static struct timespec later;
static sigset_t wanted;
static char bulk[BULK];

SLEEPER(sleep, sleep(1000)) /* SLEEP */
SLEEPER(nanosleep, nanosleep(&(struct timespec){1000, 0}, &(struct timespec){0}))
SLEEPER(poll, poll(NULL, 0, LONG_MS))
SLEEPER(select, select(0, NULL, NULL, NULL, &(struct timeval){1000, 0}))
SLEEPER(epoll_wait, epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, LONG_MS))
SLEEPER(pause, pause())
SLEEPER(read, read(silent[0], bulk, 1))
SLEEPER(write, write(full[1], bulk, BULK))
SLEEPER(sem_timedwait, sem_timedwait(&never, &later))
SLEEPER(sem_wait, sem_wait(&never))
SLEEPER(sigtimedwait, sigtimedwait(&wanted, NULL, &(struct timespec){1000, 0}))

/* Its frame has a size that no prologue tells, and holds the remains of earlier calls. */
static __attribute__((noinline)) void with_room(size_t size)
{
    volatile char *room = alloca(size);
    room[0] = 0;
    arrive();
    pause(); /* ROOM */
    disturbed("alloca");
}

static void *deaf(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    snprintf(bulk, 64, "%f", 1.0 / 3);
    with_room(5000 + (size_t)over); /* DEAF */
    return unused;
}

/* It is for ever just entering a call. */
static void *restless(void *unused)
{
    for (arrive();; naps++)
        if (nanosleep(&(struct timespec){0, 1000}, NULL) != 0 || poll(NULL, 0, 0) != 0)
            disturbed("restless");
    return unused;
}

/* A sleep that began anew with each sample would never end. */
static void *punctual(void *unused)
{
    arrive();
    if (poll(NULL, 0, 400) != 0)
        disturbed("punctual");
    over = 1;
    return unused;
}

static void *spinning(void *unused)
{
    errno = EDOM;
    for (arrive(); *(volatile int *)&errno == EDOM;)
        continue;
    disturbed("errno");
    return unused;
}

static void *spinning_deaf(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    spinning(unused);
    disturbed("deaf");
    return unused;
}

static void on_signal(int number)
{
    (void)number;
    (void)!write(1, "disturbed: handler\n", 19);
}

static void *sample_often(void *unused)
{
    int waiting, active, handled = 0;
    await_all();
    for (int samples = 0; !over || samples < 8; samples++)
        MPI_Get_version(&waiting, &active);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
        struct sigaction action;
        handled += sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
    }
    printf("%d handlers, %d waiting\n", handled, waiting);
    fflush(stdout);
    raise(SIGTERM);
    return unused;
}

int main(int argc, char **argv)
{
    void *(*const routines[])(void *) = {
        in_sleep, in_nanosleep, in_poll,          in_select,     in_epoll_wait,   in_pause,
        in_read,  in_write,     in_sem_timedwait, in_sem_wait,   in_sigtimedwait, deaf,
        restless, spinning,     punctual,         spinning_deaf, sample_often};
    pthread_t thread;
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (pipe(silent) != 0 || pipe(full) != 0)
        return 1;
    sem_init(&never, 0, 0);
    later.tv_sec = time(NULL) + 1000;
    sigaddset(&wanted, SIGUSR2);
    for (int i = 0; i < 6; i++)
        signal(SIGRTMAX - i, on_signal);
    expected = sizeof(routines) / sizeof(*routines) - 1;
    for (int i = 0; i <= expected; i++)
        pthread_create(&thread, NULL, routines[i], NULL);
    pthread_join(thread, NULL); /* JOIN */
    return 0;
}
