/* Preloaded, it flips one bit in a long memcpy, memmove or process_vm_readv. PICKY_VICTIMS says
 * whose: `all`, or `mpi` for those whose caller lies in one of the MPI's libraries. The program
 * sets `picky_flips` to the number of faults that it wants. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    LONG = 1500,
    FROM_END = 700,
};

int picky_flips;

/* With BLIND it has no means to name a caller, so `flow` calls it and compares at once. */
static int is_mpi(const void *caller)
{
#ifdef BLIND
    return caller == NULL;
#else
    Dl_info info;
    const char *name = dladdr(caller, &info) != 0 ? basename(info.dli_fname) : "";
    return strncmp(name, "libmpi", 6) == 0 || strncmp(name, "libopen-pal", 11) == 0 ||
           strncmp(name, "mca_btl", 7) == 0 || strncmp(name, "libuc", 5) == 0;
#endif
}

static void flip(char *to, size_t bytes, const void *caller)
{
    const char *victims = bytes >= LONG && picky_flips > 0 ? getenv("PICKY_VICTIMS") : NULL;
    if (victims != NULL &&
        (strcmp(victims, "all") == 0 || (strcmp(victims, "mpi") == 0 && is_mpi(caller)))) {
        to[bytes - FROM_END] ^= 4;
        picky_flips--;
    }
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *memcpy(void *to, const void *from, size_t bytes)
{
    bcopy(from, to, bytes); /* NOLINT(clang-analyzer-security.insecureAPI.bcopy) */
    flip(to, bytes, __builtin_return_address(0));
    return to;
}

void *memmove(void *to, const void *from, size_t bytes)
{
    bcopy(from, to, bytes); /* NOLINT(clang-analyzer-security.insecureAPI.bcopy) */
    flip(to, bytes, __builtin_return_address(0));
    return to;
}

ssize_t process_vm_readv(pid_t process, const struct iovec *local, unsigned long locals,
                         const struct iovec *far, unsigned long fars, unsigned long flags)
{
    ssize_t done = syscall(SYS_process_vm_readv, process, local, locals, far, fars, flags);
    if (done > 0)
        flip(local->iov_base, local->iov_len, __builtin_return_address(0));
    return done;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
