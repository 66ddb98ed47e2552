/* Rank 1 fails in the way that the argument names, while the others wait for it. */
#include <assert.h>
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *volatile nowhere;
static volatile size_t plenty = 400;

static __attribute__((noinline)) int descend(int depth)
{
    volatile char room[200];
    room[0] = (char)depth;
    __asm__ volatile("" : : "r"(room)); /* or clang keeps only one byte of it */
    return depth < 0 ? 0 : descend(depth + 1) + room[0];
}

static void *overflow(void *unused)
{
    plenty = (size_t)descend(0); /* OVERFLOW */
    return unused;
}

static __attribute__((noinline)) void smash(void)
{
    char room[16];
    memset(room, 0x41, plenty);
    __asm__ volatile("" : : "r"(room) : "memory");
}

static void on_fault(int number)
{
    (void)!write(1, "handled\n", 8);
    _exit(number);
}

static void add(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    *nowhere = 1; /* CALLBACK */
}

static inline __attribute__((always_inline)) void measure(void)
{
    plenty = strlen(nowhere); /* LIBC */
}

static __attribute__((noinline)) void fail(const char *how, const char *library)
{
    pthread_t thread;
    MPI_Op operation;
    int value = 0, other = 0;
    if (strcmp(how, "handled") == 0)
        signal(SIGSEGV, on_fault);
    if (strcmp(how, "libc") == 0 || strcmp(how, "handled") == 0)
        measure();                      /* INLINED */
    assert(strcmp(how, "assert") != 0); /* ASSERT */
    if (strcmp(how, "mpi") == 0)
        MPI_Send(nowhere + 8, 1, MPI_INT, 0, 1, MPI_COMM_WORLD); /* IN MPI */
    if (strcmp(how, "callback") == 0 && MPI_Op_create(add, 1, &operation) == MPI_SUCCESS)
        MPI_Reduce_local(&value, &other, 1, MPI_INT, operation);
    if (strcmp(how, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 3); /* ABORT */
    if (strcmp(how, "error") == 0)
        MPI_Send(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD); /* ERROR */
    if (strcmp(how, "exit") == 0)
        exit(4); /* EXIT */
    if (strcmp(how, "null") == 0)
        ((void (*)(void))(void *)nowhere)(); /* NULL */
    if (strcmp(how, "overflow") == 0)
        overflow(NULL);
    if (strcmp(how, "thread") == 0 && pthread_create(&thread, NULL, overflow, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(how, "smash") == 0)
        smash();
    if (strcmp(how, "loading") == 0)
        dlopen(library, RTLD_NOW); /* LOAD */
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    plenty++;
}

int main(int argc, char **argv)
{
    int rank, value;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        usleep(100 * 1000);
        fail(argv[1], argv[2]); /* FAIL */
    } else {
        MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* WAIT */
    }
    MPI_Finalize();
    return 0;
}
