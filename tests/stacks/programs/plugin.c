/* A library that never finishes loading, and holds the locks of the loader, malloc and stdio. */
#include "director.h"

#include <link.h>
#include <malloc.h>
#include <stdio.h>

/* malloc_stats prints while it holds an arena's lock. */
static ssize_t stall(void *cookie, const char *bytes, size_t size)
{
    (void)cookie, (void)bytes;
    arrive();
    pause(); /* STALL */
    return (ssize_t)size;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)info, (void)size, (void)data;
    flockfile(stdout);
    malloc_stats();
    return 1;
}

static __attribute__((constructor)) void prepare(void)
{
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = stall});
    setvbuf(stderr, NULL, _IONBF, 0);
    terminate_when(1);
    dl_iterate_phdr(visit, NULL);
    arrive();
}
