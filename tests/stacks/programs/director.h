/* A thread that samples leave out, as they do Strata's. It ends the process with SIGTERM once the
 * others have reached their places. */
#ifndef DIRECTOR_H
#define DIRECTOR_H

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static int arrived, expected;

static inline void arrive(void)
{
    __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
}

static inline void await_all(void)
{
    pthread_setname_np(pthread_self(), "strata-director");
    while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < expected)
        usleep(1000);
    usleep(200 * 1000); /* for the few instructions that they have yet to go */
}

static inline void *direct(void *unused)
{
    await_all();
    raise(SIGTERM);
    return unused;
}

static inline void terminate_when(int threads)
{
    pthread_t director;
    expected = threads;
    pthread_create(&director, NULL, direct, NULL);
}

#endif
