/* Opens regular files only. */
#include "tool/report/base/regular_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int regular_file_open(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return -1;
    if (!S_ISREG(status->st_mode)) {
        errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
        return -1;
    }
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    /* NFS refreshes the size and the time when a file is opened. */
    if (fd >= 0)
        fstat(fd, status);
    return fd;
}
