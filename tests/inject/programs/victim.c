/* Usage: victim WAY. Rank 0 sends 5 numbered messages, one in each phase from 1, and rank 1 prints
 * for each that arrives its number and how many of its bits are wrong. */
#include <dirent.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum {
    ROUNDS = 5,
    WORDS = 8,
    LAST = 99,
};

static const int words[2 * WORDS] = {0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1};

static void send_all(const char *way)
{
    MPI_Datatype even;
    MPI_Type_vector(WORDS, 1, 2, MPI_INT, &even);
    MPI_Type_commit(&even);
    for (int round = 1; round <= ROUNDS; round++) {
        MPI_Request request;
        int zeros[WORDS] = {0};
        MPI_Pcontrol(1);
        if (strcmp(way, "send") == 0) {
            MPI_Send(words, 1, even, 1, round, MPI_COMM_WORLD); /* the send */
        } else if (strcmp(way, "isend") == 0) {
            MPI_Isend(words, 1, even, 1, round, MPI_COMM_WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            MPI_Sendrecv_replace(zeros, WORDS, MPI_INT, 1, round, MPI_PROC_NULL, 0, MPI_COMM_WORLD,
                                 MPI_STATUS_IGNORE);
        }
    }
    MPI_Send(NULL, 0, MPI_INT, 1, LAST, MPI_COMM_WORLD); /* the last */
    MPI_Type_free(&even);
}

static void receive_all(void)
{
    char line[256] = "got";
    for (;;) {
        int room[4 * WORDS] = {0}, wrong = 0;
        MPI_Status status;
        MPI_Recv(room, 4 * WORDS, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == LAST)
            break;
        for (int i = 0; i < WORDS; i++)
            wrong += __builtin_popcount((unsigned)room[i]);
        sprintf(line + strlen(line), " %d:%d", status.MPI_TAG, wrong);
    }
    printf("%s.\n", line);
}

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    while (tasks != NULL && readdir(tasks) != NULL)
        count++;
    if (tasks != NULL)
        closedir(tasks);
    return count;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int threads = count_threads();
    double began = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD); /* the barrier */
    if (rank == 0) {
        send_all(argv[1]);
        printf("%d ms, %d new threads\n", (int)(1000 * (MPI_Wtime() - began)),
               count_threads() - threads);
    } else if (rank == 1) {
        receive_all();
    }
    MPI_Finalize();
    return 0;
}
