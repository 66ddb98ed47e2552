/* Reads a directory's mark, and adds its end. The job's library writes the first line. */
#include "record/mark.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool mark_path(const char *directory, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/.run", directory) < PATH_MAX;
}

static int open_mark(const char *directory, int flags)
{
    char path[PATH_MAX];
    return mark_path(directory, path) ? open(path, flags | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)
                                      : -1;
}

mark_t mark_read(const char *directory)
{
    mark_t mark = {.directory = directory};
    char text[2 * MARK_LINE + 1] = "";
    int fd = open_mark(directory, O_RDONLY);
    if (fd < 0)
        return mark;
    ssize_t size = read(fd, text, sizeof(text) - 1);
    close(fd);
    if (size >= MARK_LINE)
        mark.run = strtoull(text, NULL, 16);
    if (size == sizeof(text) - 1)
        mark.ended = (time_t)(strtoull(text + MARK_LINE, NULL, 16) & (UINT64_MAX >> 2));
    return mark;
}

time_t mark_now(mark_t *mark)
{
    struct stat file;
    int fd = mark->timed ? -1 : open_mark(mark->directory, O_WRONLY);
    if (fd >= 0 && futimens(fd, NULL) == 0 && fstat(fd, &file) == 0)
        mark->lag = file.st_mtime - time(NULL);
    if (fd >= 0)
        close(fd);
    mark->timed = true;
    return time(NULL) + mark->lag;
}

void mark_end(const char *directory)
{
    mark_t mark = mark_read(directory);
    int fd = mark.run != 0 ? open_mark(directory, O_WRONLY) : -1;
    if (fd < 0)
        return;
    if (lseek(fd, MARK_LINE, SEEK_SET) == MARK_LINE)
        dprintf(fd, "%016jx\n", (uintmax_t)mark_now(&mark));
    close(fd);
}
