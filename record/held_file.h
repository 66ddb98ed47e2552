/* A file that we keep open in a process which is not ours. Inline, for modules as well as the core,
 * and safe in a signal handler. */
#ifndef RECORD_HELD_FILE_H
#define RECORD_HELD_FILE_H

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Never as a standard stream: a program that closed stdout must not print into our file. */
static inline int held_file_open(const char *path, int flags)
{
    int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

/* The program may have closed the descriptor, and opened a file of its own under that number. */
static inline bool held_file_is_lost(int fd, const struct stat *identity)
{
    struct stat now;
    return fstat(fd, &now) != 0 || now.st_dev != identity->st_dev || now.st_ino != identity->st_ino;
}

#endif
