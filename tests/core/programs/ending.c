/* Five barriers, after which the last rank ends as its argument says, while the others wait. */
#include <fcntl.h>
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int *volatile nowhere;
static sigjmp_buf recovery;

static void say_and_leave(int number)
{
    static const char text[] = "the program's handler ran\n";
    _exit(write(STDOUT_FILENO, text, sizeof(text) - 1) > 0 ? 100 + number : 1);
}

static void recover(int number, siginfo_t *info, void *context)
{
    (void)context;
    siglongjmp(recovery, info->si_addr == NULL ? number : -1);
}

static int descend(volatile const int *depth)
{
    volatile int deeper[256] = {*depth + 1};
    return *depth < 0 ? 0 : descend(deeper) + deeper[1];
}

/* Sets a handler, sees it again, and recovers from faults, as a garbage collector does. */
static void fault_and_recover(void)
{
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO};
    struct sigaction before, seen, quit;
    sigaction(SIGSEGV, &action, &before);
    sigaction(SIGSEGV, NULL, &seen);
    sigaction(SIGQUIT, NULL, &quit);
    volatile int recovered = 0;
    if (sigsetjmp(recovery, 1) == SIGSEGV)
        recovered++;
    if (recovered < 3)
        *nowhere = 1;
    sigaction(SIGSEGV, &before, NULL);
    printf("recovered %d times; handler %s; SIGQUIT %s\n", recovered,
           seen.sa_sigaction == recover ? "mine" : "foreign",
           quit.sa_handler == SIG_DFL || quit.sa_handler == SIG_IGN ? "unhandled" : "handled");
}

/* Survives a fault, as a probe for an instruction does. */
static void probe(void)
{
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, NULL);
    if (sigsetjmp(recovery, 1) == 0)
        raise(SIGILL);
}

static void crash_in_child(void)
{
    if (fork() == 0) {
        signal(SIGTERM, SIG_DFL);
        raise(SIGTERM);
    }
    wait(NULL);
    if (fork() == 0)
        _exit(9);
    wait(NULL);
}

/* Takes over the numbers of the descriptors that lead into the run directory. */
static void steal_descriptors(void)
{
    int mine = open("mine", O_WRONLY | O_CREAT, 0600);
    for (int fd = 3; fd < 256; fd++) {
        char link[32], path[4096] = "";
        snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
        if (readlink(link, path, sizeof(path) - 1) > 0 && strstr(path, ".strata") != NULL)
            dup2(mine, fd);
    }
}

static void end(const char *how)
{
    int depth = 0;
    if (strcmp(how, "mpi-abort") == 0)
        probe();
    if (strcmp(how, "handled") == 0)
        signal(SIGSEGV, say_and_leave);
    if (strcmp(how, "segv") == 0 || strcmp(how, "handled") == 0)
        *nowhere = 1; /* FAULT */
    else if (strcmp(how, "overflow") == 0)
        descend(&depth);
    else if (strcmp(how, "abort") == 0)
        abort();
    else if (strcmp(how, "mpi-abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 42); /* ABORT */
    else if (strcmp(how, "mpi-error") == 0)
        MPI_Send(&depth, 1, MPI_INT, 999, 0, MPI_COMM_WORLD); /* ERROR */
    else if (strcmp(how, "exit") == 0)
        exit(3);
    else if (strcmp(how, "term") == 0)
        raise(SIGTERM);
    else if (strcmp(how, "alarm") == 0)
        raise(SIGALRM);
    else if (strcmp(how, "kill") == 0 && sleep(2) == 0)
        raise(SIGKILL);
    else if (strcmp(how, "recover") == 0)
        fault_and_recover();
    else if (strcmp(how, "fork") == 0)
        crash_in_child();
    else if (strcmp(how, "descriptors") == 0)
        steal_descriptors();
}

int main(int argc, char **argv)
{
    int rank, size, word = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 5; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    /* So that every rank has left its last barrier. */
    MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == size - 1 && argc > 1)
        end(argv[1]);
    MPI_Bcast(&word, 1, MPI_INT, size - 1, MPI_COMM_WORLD);
    if (rank == 0)
        printf("done\n");
    return MPI_Finalize();
}
