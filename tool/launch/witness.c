/* Tells a signal that was sent to this process alone from one sent to its whole group. */
#include "tool/launch/witness.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* timeout(1) signals its child, and the group a moment later. */
static const struct timespec patience = {.tv_nsec = 100L * 1000 * 1000};

static bool take_signal(int number, struct timespec wait)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return sigtimedwait(&set, NULL, &wait) == number;
}

/* Whoever signals "strata" by name or by command line must not hit the witness too. */
static void change_name(void)
{
    static const char name[] = "signal-witness";
    prctl(PR_SET_NAME, name);
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    if (arguments == NULL)
        return;
    size_t size = 0;
    while (getc(arguments) != EOF)
        size++;
    fclose(arguments);
    if (size >= sizeof(name))
        strncpy(program_invocation_name, name, size);
}

static _Noreturn void watch(int socket)
{
    change_name();
    int number;
    while (recv(socket, &number, sizeof(number), 0) == sizeof(number)) {
        bool seen = take_signal(number, patience);
        send(socket, &seen, sizeof(seen), MSG_NOSIGNAL);
    }
    _exit(0);
}

witness_t witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (witness_t){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        watch(ends[1]);
    }
    close(ends[1]);
    return (witness_t){pid, ends[0]};
}

bool witness_saw(const witness_t *witness, int number)
{
    bool seen = false;
    if (send(witness->socket, &number, sizeof(number), MSG_NOSIGNAL) < 0 ||
        recv(witness->socket, &seen, sizeof(seen), 0) < 0)
        return false;
    /* If this process was signalled both ways, that was one request. */
    if (seen)
        take_signal(number, (struct timespec){0});
    return seen;
}

void witness_stop(const witness_t *witness)
{
    if (witness->socket >= 0)
        close(witness->socket);
    if (witness->pid > 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
}
