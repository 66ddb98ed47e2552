/* An MPI job of three barriers. The first argument chooses what else it does:
 *   stdin        rank 0 echoes a line
 *   exit RANK    that rank exits with 7, without finalising
 *   crash RANK   that rank dies of a segmentation fault
 *   linger RANK  that rank ends a second after the others
 *   wait         all make the file "ready", and idle until they are ended
 *   show NAME    each rank prints that variable
 *   shell TEXT   rank 0 runs that command */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *mode = argc > 1 ? argv[1] : "";
    const char *detail = argc > 2 ? argv[2] : "0";
    bool chosen = strtol(detail, NULL, 10) == rank;
    char line[100];

    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(mode, "stdin") == 0 && chosen && fgets(line, sizeof(line), stdin) != NULL)
        fputs(line, stdout);
    if (strcmp(mode, "exit") == 0 && chosen)
        exit(7);
    if (strcmp(mode, "crash") == 0 && chosen)
        raise(SIGSEGV);
    if (strcmp(mode, "show") == 0)
        printf("%s=%s\n", detail, getenv(detail) != NULL ? getenv(detail) : "");
    /* NOLINTNEXTLINE(cert-env33-c): starting a shell is the point */
    if (strcmp(mode, "shell") == 0 && chosen && system(detail) != 0)
        exit(1);
    if (strcmp(mode, "wait") == 0) {
        mkdir("ready", 0777);
        for (int i = 0; i < 60; i++)
            sleep(1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (strcmp(mode, "linger") == 0 && chosen)
        sleep(1);
    return 0;
}
