/* Runs the user's command so that, to the outside, this process behaves as the command does. */
#include "tool/launch/job.h"

#include "tool/launch/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the command must inherit, though this process changes it for itself. */
typedef struct inherited {
    sigset_t mask;
    struct sigaction on_child;
} inherited_t;

static sigset_t awaited_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGURG};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
        sigaddset(&set, numbers[i]);
    return set;
}

/* Returns the child, or -1 with errno set. */
static pid_t start(char *const *command, int orphan_signal, const inherited_t *inherited)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return -1;
    pid_t parent = getpid();
    pid_t child = fork();
    int error = errno;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, orphan_signal);
        sigaction(SIGCHLD, &inherited->on_child, NULL);
        sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
        if (getppid() == parent)
            execvp(command[0], command);
        error = errno;
        _exit(write(failure[1], &error, sizeof(error)) < 0 ? 126 : 127);
    }

    close(failure[1]);
    if (child > 0 && read(failure[0], &error, sizeof(error)) == sizeof(error)) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(failure[0]);
    errno = error;
    return child;
}

static int await(pid_t child, const sigset_t *signals, const witness_t *witness)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(signals, NULL);
        if (number <= 0 || number == SIGCHLD)
            continue;
        if (!witness_saw(witness, number) || getpgid(child) != getpgrp())
            kill(child, number);
    }
    return status;
}

job_end_t job_run(char *const *command, int orphan_signal, _Atomic pid_t *running)
{
    inherited_t inherited;
    sigset_t signals = awaited_signals();
    sigprocmask(SIG_BLOCK, &signals, &inherited.mask);
    /* If SIGCHLD were ignored, the child's status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.on_child);

    witness_t witness = witness_start();
    pid_t child = start(command, orphan_signal, &inherited);
    job_end_t end = {.error = child < 0 ? errno : 0};
    /* A reader of stderr that has gone must not change how this process ends. */
    signal(SIGPIPE, SIG_IGN);
    if (running != NULL && child > 0)
        *running = child;
    if (child > 0)
        end.wait_status = await(child, &signals, &witness);
    if (running != NULL)
        *running = 0;
    witness_stop(&witness);
    return end;
}

void job_exit_as(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));

    /* A core file of ours would replace the job's. */
    prctl(PR_SET_DUMPABLE, 0);
    int number = WTERMSIG(wait_status);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
    exit(128 + number);
}
