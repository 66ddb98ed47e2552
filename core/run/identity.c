/* Nodes that share no disk come to the same identity, as each takes it from the same launch. */
#include "core/run/identity.h"

#include "core/run/safe_write.h"
#include "core/run/world.h"
#include "record/mark.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MARKING_STEPS = 50,
    STEP_US = 2000,
};

/* False if O_EXCL is among the flags, and another process was first. */
static bool mark(const char *directory, uint64_t run, int flags)
{
    char path[PATH_MAX], text[32];
    if (!mark_path(directory, path))
        return true;
    int fd = open(path, flags | O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    if (fd < 0)
        return errno != EEXIST;
    bool written =
        safe_write(fd, text, (size_t)snprintf(text, sizeof(text), "%016" PRIx64 "\n", run), 0) > 0;
    if (close(fd) != 0 || !written)
        unlink(path);
    return true;
}

uint64_t identity_of_run(const char *directory)
{
    const launch_t *launch = world_launch();
    const char *text = getenv(MARK_VARIABLE);
    uint64_t given = text != NULL ? strtoull(text, NULL, 16) : 0;
    uint64_t marked = mark_read(directory).run;
    if (given != 0 && given != marked && launch->local_rank <= 0)
        mark(directory, given, 0);
    if (given != 0)
        return given;
    if (marked == 0 && mark(directory, launch->job, O_EXCL))
        return launch->job;
    for (int step = 0; marked == 0 && step < MARKING_STEPS; step++) {
        usleep(STEP_US);
        marked = mark_read(directory).run;
    }
    return marked != 0 ? marked : launch->job;
}
