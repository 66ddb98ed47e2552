/* Usage: steps STEP... Makes one MPI call for each step, and prints a line for it, to which the
 * modules add what they see. A number is the tag of an MPI_Send. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int exchange(void)
{
    int out[] = {7, 8}, in[] = {0, 0};
    MPI_Status status;
    MPI_Sendrecv(out, 2, MPI_INT, 0, 5, in, 2, MPI_INT, 0, 5, MPI_COMM_SELF, &status);
    if (in[1] != 8 || status.MPI_TAG != 5)
        return 1;
    MPI_Recv(in, 2, MPI_INT, MPI_PROC_NULL, 5, MPI_COMM_SELF, &status);
    return status.MPI_TAG != MPI_ANY_TAG;
}

static int take(const char *step)
{
    int provided = -1;
    if (strcmp(step, "init") == 0)
        return MPI_Init(NULL, NULL);
    if (strcmp(step, "init_thread") == 0)
        return MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided) != 0 || provided < 0;
    if (strcmp(step, "finalize") == 0)
        return MPI_Finalize();
    if (strcmp(step, "barrier") == 0)
        return MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(step, "exchange") == 0)
        return exchange();
    if (strcmp(step, "wtick") == 0)
        return MPI_Wtick() != PMPI_Wtick();
    if (strcmp(step, "pcontrol") == 0)
        return MPI_Pcontrol(1, 10, 0.5, 11, 1.5, 12, 2.5, 13, 3.5, 14, 4.5, 15, 5.5, 16, 6.5, 17,
                            7.5, 18, 8.5, 19, 9.5);
    return MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, (int)strtol(step, NULL, 10), MPI_COMM_SELF);
}

int main(int argc, char **argv)
{
    int failed = 0;
    for (int i = 1; i < argc; i++) {
        printf("%s:", argv[i]);
        failed |= take(argv[i]);
        printf("\n");
        fflush(stdout);
    }
    return failed != 0;
}
