/* Reads this process's memory through the kernel, which answers a bad address with an error. */
#include <errno.h>
#include <signal.h>
#include <strata/peril.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    LEAST_PAGE = 4096
};

/* The kernel reads the mask before it rejects the operation. */
static bool is_readable(uintptr_t page)
{
    return page != 0 && syscall(SYS_rt_sigprocmask, -1, page, NULL, NSIG / 8) != 0 &&
           errno == EINVAL;
}

/* For a sandbox that forbids process_vm_readv. Not memcpy, which a sanitizer would object to. */
__attribute__((no_sanitize_address)) static size_t copy_pages(char *into, uintptr_t from,
                                                              size_t size)
{
    size_t done = 0;
    while (done < size && is_readable((from + done) / LEAST_PAGE * LEAST_PAGE))
        for (size_t end = MIN(size, done + LEAST_PAGE - (from + done) % LEAST_PAGE); done < end;
             done++)
            into[done] = *(const volatile char *)(from + done);
    return done;
}

size_t strata_peek(void *into, uintptr_t from, size_t size)
{
    int error = errno;
    struct iovec local = {into, size}, remote = {(void *)from, size};
    long got = syscall(SYS_process_vm_readv, getpid(), &local, 1, &remote, 1, 0);
    /* ESRCH: the main thread has left by pthread_exit. */
    if (got < 0 && errno != EFAULT)
        got = (long)copy_pages(into, from, size);
    errno = error;
    return got > 0 ? (size_t)got : 0;
}
