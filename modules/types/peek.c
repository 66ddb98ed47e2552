#include "peek.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

static bool peek_through_pipe(const void *from, void *to, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool whole =
        write(ends[1], from, size) == (ssize_t)size && read(ends[0], to, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return whole;
}

bool peek(uintptr_t address, void *to, size_t size)
{
    const struct iovec local = {to, size}, remote = {(void *)address, size};
    ssize_t got = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    /* Some containers forbid the call. */
    if (got < 0 && errno != EFAULT)
        return peek_through_pipe(remote.iov_base, to, size);
    return got == (ssize_t)size;
}
