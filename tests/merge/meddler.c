/* Preloaded into `strata`, notes, slows or kills it at the files whose names end as told. */
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_told(const char *variable, const char *path)
{
    const char *end = getenv(variable);
    return end != NULL && strlen(path) >= strlen(end) &&
           strcmp(path + strlen(path) - strlen(end), end) == 0;
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (is_told("NOTE_OPENED", path))
        fprintf(stderr, "opened %s\n", path);
    if (is_told("SLOW_OPENING", path))
        usleep(550000);
    if (is_told("KILL_OPENING", path))
        raise(SIGKILL);
    return openat(AT_FDCWD, path, flags, mode);
}

int fsync(int fd)
{
    if (getenv("KILL_SYNCING") != NULL)
        raise(SIGKILL);
    return fdatasync(fd);
}
