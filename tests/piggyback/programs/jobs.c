/* Usage: jobs greet|huge|threads|spawn|session. Prints one line, which has "right" if all was. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 3,
    ROUNDS = 60,
    MEGA = 1 << 20,
    BLOCKS = 2049,
};

#define WORLD MPI_COMM_WORLD

static int rank;

static int exchange(MPI_Comm comm, int peer)
{
    int in[4] = {0}, count = 0;
    MPI_Status status;
    MPI_Sendrecv((int[]){1, 2, 3}, 3, MPI_INT, peer, 0, in, 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 comm, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    return count == 3 && in[0] == 1 && in[2] == 3;
}

/* The sender repeats one block, so that only the receiver needs the memory. */
static int huge(void)
{
    MPI_Datatype repeated;
    MPI_Status status;
    MPI_Count bytes = 0;
    size_t size = (size_t)(rank == 0 ? 1 : BLOCKS) * MEGA;
    char *data = malloc(size);
    memset(data, 9 - rank, MEGA);
    MPI_Type_vector(BLOCKS, MEGA / 8, 0, MPI_INT64_T, &repeated);
    MPI_Type_commit(&repeated);
    if (rank == 0) {
        MPI_Send(data, 1, repeated, 1, 0, WORLD);
    } else {
        MPI_Recv(data, BLOCKS * (MEGA / 8), MPI_INT64_T, 0, 0, WORLD, &status);
        MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    }
    int right = bytes == (MPI_Count)size && data[0] == 9 && data[size - 1] == 9;
    MPI_Type_free(&repeated);
    free(data);
    return right;
}

static void *converse(void *result)
{
    int tag = *(int *)result, right = 1, out[600], in[600];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        int count = 1 + round * 10;
        out[count - 1] = out[0] = tag + round;
        MPI_Irecv(in, count, MPI_INT, 1 - rank, tag, WORLD, &requests[0]);
        MPI_Isend(out, count, MPI_INT, 1 - rank, tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        right &= in[0] == tag + round && in[count - 1] == tag + round;
    }
    *(int *)result = right;
    return NULL;
}

static int threads(void)
{
    pthread_t all[THREADS];
    int results[THREADS], right = 1;
    for (int i = 0; i < THREADS; i++) {
        results[i] = i;
        pthread_create(&all[i], NULL, converse, &results[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(all[i], NULL);
        right &= results[i];
    }
    return right;
}

/* The child runs without Strata. */
static int spawn(char *program)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn("/usr/bin/env", (char *[]){"-u", "LD_PRELOAD", program, "spawn", NULL}, 1,
                       MPI_INFO_NULL, 0, MPI_COMM_SELF, &other, MPI_ERRCODES_IGNORE);
    int right = exchange(other, 0) && exchange(WORLD, rank);
    MPI_Comm_disconnect(&other);
    return right;
}

static int session(void)
{
    int right = 0;
#if MPI_VERSION >= 4
    MPI_Session handle;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &handle);
    MPI_Group_from_session_pset(handle, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "jobs", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    right = exchange(comm, 1 - rank);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&handle);
#endif
    return right;
}

int main(int argc, char **argv)
{
    int size = 0, level = 0, right = 0;
    if (argc < 2)
        return 2;
    if (strcmp(argv[1], "session") == 0)
        return fputs(session() ? "right\n" : "WRONG\n", stdout) < 0;
    MPI_Init_thread(&argc, &argv,
                    strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (strcmp(argv[1], "greet") == 0)
        right = exchange(WORLD, (rank + 1) % size);
    else if (strcmp(argv[1], "huge") == 0)
        right = huge() || rank == 0;
    else
        right = strcmp(argv[1], "threads") == 0 ? threads() : spawn(argv[0]);
    fputs(right ? "right\n" : "WRONG\n", stdout);
    fflush(stdout);
    MPI_Finalize();
    return 0;
}
