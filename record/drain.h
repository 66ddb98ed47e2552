/* Gets a rank's last words to the launcher. Inline, for modules as well as the core. */
#ifndef RECORD_DRAIN_H
#define RECORD_DRAIN_H

#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    DRAIN_STEP_NS = 1000 * 1000,
    DRAIN_STEPS = 1000,
};

/* Call it before MPI_Abort, after which a launcher drops what it has not read from the pipe. */
static inline void drain_stderr(void)
{
    int unread = 0;
    for (int i = 0; i < DRAIN_STEPS && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0;
         i++)
        nanosleep(&(struct timespec){.tv_nsec = DRAIN_STEP_NS}, NULL);
}

#endif
