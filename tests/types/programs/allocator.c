/* An allocator with no headers and no gaps, to link into a program or to preload. */
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

static _Alignas(4096) char arena[1 << 30];
static atomic_size_t used;

void *memalign(size_t alignment, size_t size)
{
    size_t slack = alignment > 16 ? alignment : 0;
    size_t start = atomic_fetch_add(&used, (size + slack + 16) / 16 * 16);
    if (start + size + slack >= sizeof(arena))
        return NULL;
    return arena + start + (slack > 0 ? -(uintptr_t)(arena + start) % alignment : 0);
}

void *malloc(size_t size)
{
    return memalign(16, size);
}

void *calloc(size_t count, size_t size)
{
    return memalign(16, count * size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    return (*block = memalign(alignment, size)) == NULL;
}

void *realloc(void *old, size_t size)
{
    void *block = memalign(16, size);
    return old != NULL && block != NULL ? memmove(block, old, size) : block;
}

void free(void *block)
{
    (void)block;
}
