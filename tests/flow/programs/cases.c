/* Messages from rank 0 to rank 1, in the cases that the arguments name:
 *   meddled   one for each fault of meddler.c; `abort` ends the job as soon as the first has come
 *   own       the program spoils a send buffer, a receive buffer and a broadcast's while in flight
 *   legal     look-alikes: gaps that change, interleaved receives, one buffer for two sends, itself
 *   overrun   a strided message, for overrun.c
 *   threads   four threads exchange messages of many sizes at once
 *   patched   the library's slot for memcpy leads to a function that shortens one copy */
#include "tags.h"

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static char *buffer;
static MPI_Datatype strided;

static void fill(void)
{
    static uint64_t state;
    for (long i = 0; i < 2 * BYTES; i++)
        buffer[i] = (char)(rank == 0 ? (state = state * 6364136223846793005U + 1) >> 56 : 0);
}

/* The sender reuses its buffer before the receiver need have looked. */
#define EXCHANGE(count, type, tag)                                                                 \
    do {                                                                                           \
        fill();                                                                                    \
        if (rank == 0)                                                                             \
            MPI_Send(buffer, count, type, 1, tag, WORLD), memset(buffer, 0, 2 * BYTES);            \
        else                                                                                       \
            MPI_Recv(buffer, count, type, 0, tag, WORLD, MPI_STATUS_IGNORE);                       \
    } while (0)

static void meddled(void)
{
    EXCHANGE(1, strided, TAG_ALTERED); /* first exchange */
    EXCHANGE(8, MPI_BYTE, TAG_TINY);
    EXCHANGE(BYTES, MPI_BYTE, TAG_SHORTENED);
    EXCHANGE(BYTES, MPI_BYTE, TAG_SHIFTED);
    EXCHANGE(2000, MPI_BYTE, TAG_ALL_SHIFTED);
    EXCHANGE(1, strided, TAG_STRAY);
}

static void abort_after_first(void)
{
    EXCHANGE(BYTES, MPI_BYTE, TAG_ALTERED);
    if (rank == 1)
        MPI_Abort(WORLD, 3);
    MPI_Barrier(WORLD);
}

static void own(void)
{
    MPI_Request request;
    fill();
    if (rank == 0) {
        MPI_Isend(buffer, BYTES, MPI_BYTE, 1, TAG_OWN, WORLD, &request); /* hasty send */
        buffer[BYTES - FROM_END] ^= 1;
        MPI_Barrier(WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Ssend(buffer, 6000, MPI_BYTE, 1, TAG_OWN + 1, WORLD);
        MPI_Barrier(WORLD);
        MPI_Ibcast(buffer, BYTES, MPI_BYTE, 0, WORLD, &request);
        buffer[BYTES - FROM_END] ^= 1;
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Barrier(WORLD);
        MPI_Recv(buffer, BYTES, MPI_BYTE, 0, TAG_OWN, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(buffer, 6000, MPI_BYTE, 0, TAG_OWN + 1, WORLD, &request);
        MPI_Barrier(WORLD);
        buffer[3000] ^= 1;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Ibcast(buffer, BYTES, MPI_BYTE, 0, WORLD, &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void legal(void)
{
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    fill();
    for (int i = 0; i < 2 && rank == 0; i++)
        MPI_Isend(buffer, BYTES, MPI_BYTE, 1, i, WORLD, &requests[i]);
    for (int i = 0; i < 2 && rank == 1; i++)
        MPI_Irecv(buffer + (long)i * BLOCK, 1, strided, 0, i, WORLD, &requests[i]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});

    if (rank == 0) {
        MPI_Send(buffer, BYTES - 100, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Irecv(buffer, 1, strided, 0, 0, WORLD, &requests[2]);
        memset(buffer + BLOCK, 1, BLOCK);
        MPI_Pack(buffer + BLOCK, BLOCK, MPI_BYTE, buffer + 3L * BLOCK, BLOCK, &(int){0}, WORLD);
        MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
    }
    for (int bytes = 1; bytes <= BYTES; bytes *= 16) {
        MPI_Sendrecv(buffer, bytes, MPI_BYTE, rank, 0, buffer + BYTES, bytes, MPI_BYTE, rank, 0,
                     WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv_replace(buffer, bytes, MPI_BYTE, 1 - rank, 0, 1 - rank, 0, WORLD,
                             MPI_STATUS_IGNORE);
    }
}

static void *(*next_memcpy)(void *to, const void *from, size_t bytes);

static void *short_memcpy(void *to, const void *from, size_t bytes)
{
    static int spent;
    int hit =
        rank == 1 && bytes >= 1000 && (uintptr_t)to - (uintptr_t)buffer < BYTES && spent++ == 0;
    return next_memcpy(to, from, hit ? bytes - 500 : bytes);
}

static void patched(void)
{
    int (*hook)(const char *, unsigned, void *, void *) = dlsym(RTLD_DEFAULT, "strata_hook");
    hook("memcpy", 1U << 2, (void *)short_memcpy, &next_memcpy);
    EXCHANGE(6000, MPI_BYTE, 0);
}

static void overrun(void)
{
    EXCHANGE(1, strided, 0);
}

static void *chat(void *argument)
{
    int tag = (int)(intptr_t)argument;
    char *out = buffer + tag * (BYTES / 2), *in = out + BYTES / 4;
    for (int round = 0; round < 60; round++) {
        MPI_Request request;
        MPI_Irecv(in, 8 << round % 14, MPI_BYTE, 1 - rank, tag, WORLD, &request);
        MPI_Send(out, 8 << round % 14, MPI_BYTE, 1 - rank, tag, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t others[4];
    fill();
    for (intptr_t i = 0; i < 4; i++)
        pthread_create(&others[i], NULL, chat, (void *)i);
    for (int i = 0; i < 4; i++)
        pthread_join(others[i], NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"meddled", meddled}, {"abort", abort_after_first}, {"own", own},
                 {"legal", legal},     {"patched", patched},         {"overrun", overrun},
                 {"threads", threads}};
    MPI_Init_thread(&argc, &argv,
                    strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    buffer = malloc(2 * BYTES);
    MPI_Type_vector(BYTES / BLOCK, BLOCK, 2 * BLOCK, MPI_BYTE, &strided);
    MPI_Type_commit(&strided);
    for (int argument = 1; argument < argc; argument++)
        for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
            if (strcmp(argv[argument], cases[i].name) == 0)
                cases[i].run();
    MPI_Type_free(&strided);
    MPI_Finalize();
    free(buffer);
    return 0;
}
