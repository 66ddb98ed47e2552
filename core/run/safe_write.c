/* Keeps SIGXFSZ from the program. */
#include "core/run/safe_write.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

ssize_t safe_write(int fd, const void *bytes, size_t size, off_t offset)
{
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &only, &before);

    ssize_t written;
    do
        written = offset < 0 ? write(fd, bytes, size) : pwrite(fd, bytes, size, offset);
    while (written < 0 && errno == EINTR);

    int error = errno;
    if (written < 0 && error == EFBIG)
        sigtimedwait(&only, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return written;
}
