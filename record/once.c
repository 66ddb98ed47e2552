/* The ranks of a node elect a speaker by creating a file that is named after the message. */
#include "record/once.h"

#include "record/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    STEP_NS = 10 * 1000 * 1000,
    PATIENCE_STEPS = 500, /* how long a rank waits for rank 0 to speak */
    LINGER_STEPS = 20,    /* for the launcher to pass the text on before it ends the job */
};

static void say(const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(STDERR_FILENO, text, left);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return;
        text += written;
        left -= (size_t)written;
    }
}

static void pause_steps(int steps)
{
    for (int i = 0; i < steps; i++)
        nanosleep(&(struct timespec){.tv_nsec = STEP_NS}, NULL);
}

static void name_marker(const launch_t *launch, const char *topic, char path[PATH_MAX])
{
    char suffix[32];
    snprintf(suffix, sizeof(suffix), "said-%016" PRIx64,
             launch_hash(launch->launcher, topic, strlen(topic)));
    if (!scratch_name(scratch_folder(), launch->launcher_pid, suffix, path))
        path[0] = '\0';
}

/* 0 if this process is the first, EEXIST if it is not, and anything else if nobody can tell. */
static int claim(const char *marker)
{
    int fd = open(marker, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    close(fd);
    scratch_sweep(scratch_folder());
    return 0;
}

static bool is_alone(const launch_t *launch)
{
    return !launch->launched || launch->size == 1;
}

void once_warn(const launch_t *launch, const char *text)
{
    if (is_alone(launch)) {
        say(text);
        return;
    }
    /* Nodes cannot agree without waiting, so only the node of rank 0 speaks. */
    if (launch->local_rank >= 0 && launch->local_rank != launch->rank)
        return;
    char marker[PATH_MAX];
    name_marker(launch, text, marker);
    int error = claim(marker);
    if (error == 0 || (error != EEXIST && launch->rank == 0))
        say(text);
}

static bool speaks_of_failure(const launch_t *launch)
{
    /* The texts may differ by a rank's own paths, but one failure is enough. */
    char marker[PATH_MAX];
    name_marker(launch, "failure", marker);
    /* Rank 0 may be sound, if this node alone lacks a file. Other nodes are usually ended by the
     * launcher while they wait here. */
    for (int i = 0; launch->rank != 0 && i < PATIENCE_STEPS && access(marker, F_OK) != 0; i++)
        pause_steps(1);
    return claim(marker) != EEXIST || launch->rank == 0;
}

void once_fail(const launch_t *launch, const char *text)
{
    if (is_alone(launch) || speaks_of_failure(launch))
        say(text);
    /* The speaker stays too. If a job is gone before MPICH's launcher has passed on the end of its
     * input, the launcher dies of SIGPIPE with the text unread. */
    if (launch->launched)
        pause_steps(LINGER_STEPS);
}
