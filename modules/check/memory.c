/* Asks the kernel whether an address can be read, without touching it. */
#include "local.h"

#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    FIRST_PAGE = 4096,
    STRETCH_BITS = 21, /* devices' memory is reserved in aligned stretches of at least this size */
    STRETCHES = 1024,
};

static _Atomic uintptr_t readable[STRETCHES];

/* For where process_vm_readv is forbidden. */
static int read_through_pipe(uintptr_t address)
{
    int ends[2];
    if (pipe(ends) != 0)
        return errno;
    int error = write(ends[1], (const void *)address, 1) == 1 ? 0 : errno;
    close(ends[0]);
    close(ends[1]);
    return error;
}

memory_state_t memory_probe(uintptr_t address)
{
    if (address < FIRST_PAGE)
        return MEMORY_UNMAPPED;
    int saved = errno;
    unsigned char byte;
    const struct iovec to = {&byte, 1}, from = {(void *)address, 1};
    int error = process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 ? 0 : errno;
    if (error != 0 && error != EFAULT)
        error = read_through_pipe(address);
    memory_state_t state = error == 0 ? MEMORY_READABLE : MEMORY_OPAQUE;
    uintptr_t page = address & ~((uintptr_t)getpagesize() - 1);
    if (error == EFAULT && mincore((void *)page, 1, &byte) != 0 && errno == ENOMEM)
        state = MEMORY_UNMAPPED;
    errno = saved;
    return state;
}

memory_state_t memory_state(uintptr_t address)
{
    uintptr_t stretch = (address >> STRETCH_BITS) + 1;
    _Atomic uintptr_t *slot = &readable[stretch % STRETCHES];
    if (strata_likely(address >= FIRST_PAGE &&
                      atomic_load_explicit(slot, memory_order_relaxed) == stretch))
        return MEMORY_READABLE;
    memory_state_t state = memory_probe(address);
    if (state == MEMORY_READABLE)
        atomic_store_explicit(slot, stretch, memory_order_relaxed);
    return state;
}

static int is_device_runtime(struct dl_phdr_info *binary, size_t size, void *context)
{
    (void)size, (void)context;
    const char *name = binary->dlpi_name;
    return strstr(name, "libcuda.") != NULL || strstr(name, "libhsa-runtime") != NULL ||
           strstr(name, "libze_loader") != NULL;
}

bool memory_check(const strata_call_t *call, const void *buffer, uintptr_t first, const char *what)
{
    if (strata_likely(memory_state(first) != MEMORY_UNMAPPED))
        return true;
    if (buffer == NULL && first < FIRST_PAGE)
        return refuse(call, "buffer", "the %s is NULL", what);
    /* A device may have addresses that mean nothing to the kernel. */
    if (first >= FIRST_PAGE && dl_iterate_phdr(is_device_runtime, NULL) != 0)
        return true;
    return refuse(call, "buffer", "the %s begins at %#jx, where there is no memory", what,
                  (uintmax_t)first);
}
