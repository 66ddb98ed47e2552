#include "heap.h"

#include "peek.h"
#include "pools.h"
#include "wrappers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <strata/hook.h>

enum {
    SITES = 1 << SHADOW_SITE_BITS,
    NEAR_BITS = 13,
    SITE_PROBES = 16,
    SMALLEST_PAGE = 4096,
    FIRST_SITE = HEAP_SITE_POOL + 1,
};

static bool following, is_glibc, has_wrappers;
static _Atomic uintptr_t sites[SITES];

static inline uint32_t hash_site(uintptr_t caller, int bits)
{
    return (uint32_t)(caller * 0x9e3779b97f4a7c15U >> (64 - bits));
}

static uint32_t probe_sites(uintptr_t caller, int bits, uint32_t probes)
{
    for (uint32_t probe = 0; probe < probes; probe++) {
        uint32_t site = (hash_site(caller, bits) + probe) % SITES;
        uintptr_t found = atomic_load_explicit(&sites[site], memory_order_relaxed);
        if (site >= FIRST_SITE &&
            ((found == 0 && atomic_compare_exchange_strong(&sites[site], &found, caller)) ||
             found == caller))
            return site;
    }
    return HEAP_SITE_UNKNOWN;
}

/* Most programs fit in the table's first pages, and the others stay untouched. */
static __attribute__((noinline)) uint32_t find_site(uintptr_t caller)
{
    uint32_t site = probe_sites(caller, NEAR_BITS, SITE_PROBES / 2);
    return site != HEAP_SITE_UNKNOWN ? site : probe_sites(caller, SHADOW_SITE_BITS, SITE_PROBES);
}

uint32_t heap_site(uintptr_t caller)
{
    uint32_t site = hash_site(caller, NEAR_BITS);
    if (caller == 0)
        return HEAP_SITE_UNKNOWN;
    return atomic_load_explicit(&sites[site], memory_order_relaxed) == caller ? site
                                                                              : find_site(caller);
}

uintptr_t heap_site_address(uint32_t site)
{
    return sites[site];
}

#define RETURN_ADDRESS ((uintptr_t)__builtin_return_address(0))
#define CALLER                                                                                     \
    (has_wrappers ? wrappers_skip(RETURN_ADDRESS, (uintptr_t)__builtin_dwarf_cfa())                \
                  : RETURN_ADDRESS)

static inline void *born(void *start, size_t size, uintptr_t caller)
{
    if (start != NULL)
        shadow_add((block_t){(uintptr_t)start, size, heap_site(caller)});
    return start;
}

/* Before the allocator has the block back, and may give it to another thread. */
static inline bool dying(void *start, block_t *block)
{
    if (start == NULL || !shadow_take((uintptr_t)start, block))
        return false;
    if (strata_unlikely(block->site == HEAP_SITE_POOL))
        pools_forget(start, block->size);
    return true;
}

bool heap_assign(uintptr_t start, size_t size, uint32_t site)
{
    block_t block;
    if (!following || !shadow_at(start, &block) || block.size != size)
        return false;
    block.site = site;
    shadow_add(block);
    return true;
}

#define FREE(name)                                                                                 \
    static void (*real_##name)(void *);                                                            \
    static void hook_##name(void *start)                                                           \
    {                                                                                              \
        block_t block;                                                                             \
        dying(start, &block);                                                                      \
        real_##name(start);                                                                        \
    }

#define REALLOC(name)                                                                              \
    static void *(*real_##name)(void *, size_t);                                                   \
    static void *hook_##name(void *old, size_t size)                                               \
    {                                                                                              \
        block_t block;                                                                             \
        bool known = dying(old, &block);                                                           \
        void *start = real_##name(old, size);                                                      \
        if (start == NULL && size > 0 && known)                                                    \
            shadow_add(block);                                                                     \
        return born(start, size, CALLER);                                                          \
    }

#define ALLOCATE(name, parameters, arguments, bytes)                                               \
    static void *hook_##name parameters;                                                           \
    static __typeof__(hook_##name) *real_##name;                                                   \
    static void *hook_##name parameters                                                            \
    {                                                                                              \
        return born(real_##name arguments, bytes, CALLER);                                         \
    }

/* The C++ runtime gets the block from malloc, and only its site is ours to mend. */
#define NEW(name)                                                                                  \
    static void *(*real_##name)(size_t, uintptr_t, uintptr_t);                                     \
    static void *hook_##name(size_t size, uintptr_t second, uintptr_t third)                       \
    {                                                                                              \
        void *start = real_##name(size, second, third);                                            \
        heap_assign((uintptr_t)start, size, heap_site(CALLER));                                    \
        return start;                                                                              \
    }

#define EACH_NEW(each)                                                                             \
    each(_Znwm) each(_Znam) each(_ZnwmRKSt9nothrow_t) each(_ZnamRKSt9nothrow_t)                    \
        each(_ZnwmSt11align_val_t) each(_ZnamSt11align_val_t)

FREE(free)
FREE(__libc_free)
REALLOC(realloc)
REALLOC(__libc_realloc)
ALLOCATE(malloc, (size_t size), (size), size)
ALLOCATE(valloc, (size_t size), (size), size)
ALLOCATE(calloc, (size_t count, size_t size), (count, size), (count * size))
ALLOCATE(memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATE(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
EACH_NEW(NEW)

static int (*real_posix_memalign)(void **, size_t, size_t);
static int hook_posix_memalign(void **start, size_t alignment, size_t size)
{
    int error = real_posix_memalign(start, alignment, size);
    if (error == 0)
        born(*start, size, CALLER);
    return error;
}

/* Who asks may use it all. */
static size_t (*real_malloc_usable_size)(void *);
static size_t hook_malloc_usable_size(void *start)
{
    size_t size = real_malloc_usable_size(start);
    block_t block;
    if (start != NULL && shadow_take((uintptr_t)start, &block))
        shadow_add((block_t){block.start, size, block.site});
    return size;
}

/* glibc keeps a chunk's size in the word before it, and whether it is in use in the next chunk's.
 */
static bool is_glibc_chunk(const block_t *block)
{
    enum {
        PREVIOUS_IN_USE = 1,
        MAPPED = 2,
        FLAGS = 7,
        MOST_SLACK = 80
    };
    size_t header, next;
    if (!peek(block->start - sizeof(header), &header, sizeof(header)))
        return false;
    size_t usable = (header & ~(size_t)FLAGS) - sizeof(header);
    if (header & MAPPED)
        return usable >= block->size && usable >> 48 == 0;
    return usable - block->size < MOST_SLACK && peek(block->start + usable, &next, sizeof(next)) &&
           (next & PREVIOUS_IN_USE);
}

static bool probe_allocator(void)
{
    void *start = real_malloc(100);
    bool found = start != NULL && is_glibc_chunk(&(block_t){(uintptr_t)start, 100, 0});
    real_free(start);
    return found;
}

#define HOOK(name)                                                                                 \
    (strata_hook_definition(#name, (strata_function_t)hook_##name,                                 \
                            (strata_function_t *)&real_##name) == STRATA_OK)
#define TRY_HOOK(name) (void)HOOK(name);

void heap_open(void)
{
    /* No block may be noted before its end can be seen. */
    if (!shadow_open() || !HOOK(free) || !HOOK(realloc))
        return;
    TRY_HOOK(__libc_free)
    TRY_HOOK(__libc_realloc)
    TRY_HOOK(malloc_usable_size)
    has_wrappers = wrappers_open();
    following = HOOK(malloc);
    if (!following)
        return;
    is_glibc = probe_allocator();
    TRY_HOOK(calloc)
    TRY_HOOK(valloc)
    TRY_HOOK(memalign)
    TRY_HOOK(aligned_alloc)
    TRY_HOOK(posix_memalign)
    EACH_NEW(TRY_HOOK)
}

bool heap_is_glibc(void)
{
    return is_glibc;
}

bool heap_find(uintptr_t address, block_t *block)
{
    /* glibc puts nothing at the end of a block, but a mapping may begin there. */
    return following && shadow_find(address, block) &&
           (address - block->start < block->size || (is_glibc && address % SMALLEST_PAGE != 0));
}

heap_trust_t heap_confirm(uintptr_t address, const block_t *block)
{
    if (!shadow_is_alone(address, block))
        return HEAP_STALE;
    if (!is_glibc)
        return HEAP_LIKELY;
    return is_glibc_chunk(block) ? HEAP_CERTAIN : HEAP_STALE;
}
