/* Blocks are sorted by size into levels. Each level divides the address space into cells as large
 * as its smallest block, so at most one of its blocks begins in a cell, and the block around an
 * address begins at most 32 cells before it. A cell of the first level takes 4 bytes for 32. The
 * kernel supplies only the pages of cells that are written. */
#include "shadow.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ADDRESS_BITS = 48,
    STEP_BITS = 5,
    LEVELS = 8,
    SMALL_LIMIT = 1 << 2 * STEP_BITS,
    SMALL_LEAF_BITS = 21,
    LARGE_LEAF_BITS = 17,
};

/* From the top: the site, the size in 10 bits, and the place within the cell in 5. */
typedef _Atomic uint32_t small_t;

typedef struct large {
    _Atomic uintptr_t start; /* written last */
    _Atomic uint64_t size_and_site;
} large_t;

static void *_Atomic *leaves[LEVELS];

static inline int cell_bits(int level)
{
    return STEP_BITS * (level + 1);
}

static inline int leaf_bits(int level)
{
    return level == 0 ? SMALL_LEAF_BITS : LARGE_LEAF_BITS;
}

static inline size_t cell_size(int level)
{
    return level == 0 ? sizeof(small_t) : sizeof(large_t);
}

/* Past libc, whose mmap an MPI may have patched to call code that allocates. */
static void *reserve(size_t size)
{
    int error = errno;
    long start = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (start != -1)
        syscall(SYS_madvise, start, size, MADV_NOHUGEPAGE);
    errno = error;
    return start != -1 ? (void *)start : NULL;
}

bool shadow_open(void)
{
    for (int level = 0; level < LEVELS; level++) {
        int bits = ADDRESS_BITS - cell_bits(level) - leaf_bits(level);
        leaves[level] = reserve(sizeof(void *) << (bits > 0 ? bits : 0));
        if (leaves[level] == NULL)
            return false;
    }
    return true;
}

static STRATA_COLD void *add_leaf(int level, void *_Atomic *place)
{
    size_t size = cell_size(level) << leaf_bits(level);
    void *leaf = reserve(size), *rival = NULL;
    if (leaf == NULL || atomic_compare_exchange_strong(place, &rival, leaf))
        return leaf;
    syscall(SYS_munmap, leaf, size);
    return rival;
}

static inline void *cell_at(int level, uintptr_t address, bool create)
{
    if (address >> ADDRESS_BITS != 0)
        return NULL;
    uintptr_t index = address >> cell_bits(level);
    void *_Atomic *place = &leaves[level][index >> leaf_bits(level)];
    char *leaf = atomic_load_explicit(place, memory_order_acquire);
    if (leaf == NULL && (!create || (leaf = add_leaf(level, place)) == NULL))
        return NULL;
    return leaf + (index & (((uintptr_t)1 << leaf_bits(level)) - 1)) * cell_size(level);
}

static inline bool read_small(const small_t *cell, uintptr_t address, block_t *block)
{
    uint32_t word = atomic_load_explicit(cell, memory_order_relaxed);
    *block = (block_t){(address & ~(uintptr_t)31) | (word & 31), word >> 5 & 1023, word >> 16};
    return word != 0;
}

static inline bool read_large(const large_t *cell, block_t *block)
{
    uintptr_t start = atomic_load_explicit(&cell->start, memory_order_acquire);
    if (start == 0)
        return false;
    uint64_t word = atomic_load_explicit(&cell->size_and_site, memory_order_acquire);
    *block = (block_t){start, word >> SHADOW_SITE_BITS, (uint16_t)word};
    return atomic_load_explicit(&cell->start, memory_order_relaxed) == start;
}

static inline bool read_cell(int level, const void *cell, uintptr_t address, block_t *block)
{
    return cell != NULL &&
           (level == 0 ? read_small(cell, address, block) : read_large(cell, block));
}

void shadow_add(block_t block)
{
    if (strata_likely(block.size < SMALL_LIMIT)) {
        small_t *cell = cell_at(0, block.start, true);
        uint32_t word = block.site << 16 | (uint32_t)block.size << 5 | (block.start & 31);
        if (cell != NULL)
            atomic_store_explicit(cell, word, memory_order_relaxed);
        return;
    }
    int level = (63 - __builtin_clzll(block.size)) / STEP_BITS - 1;
    large_t *cell = level < LEVELS ? cell_at(level, block.start, true) : NULL;
    if (cell == NULL)
        return;
    atomic_store_explicit(&cell->size_and_site, block.size << SHADOW_SITE_BITS | block.site,
                          memory_order_release);
    atomic_store_explicit(&cell->start, block.start, memory_order_release);
}

bool shadow_take(uintptr_t start, block_t *block)
{
    small_t *small = cell_at(0, start, false);
    if (read_cell(0, small, start, block) && block->start == start) {
        atomic_store_explicit(small, 0, memory_order_relaxed);
        return true;
    }
    for (int level = 1; level < LEVELS; level++) {
        large_t *large = cell_at(level, start, false);
        if (read_cell(level, large, start, block) && block->start == start) {
            atomic_store_explicit(&large->start, 0, memory_order_relaxed);
            return true;
        }
    }
    return false;
}

bool shadow_at(uintptr_t start, block_t *block)
{
    for (int level = 0; level < LEVELS; level++)
        if (read_cell(level, cell_at(level, start, false), start, block) && block->start == start)
            return true;
    return false;
}

/* Looks at the nearest block of the level that does not begin after the address. */
static inline __attribute__((always_inline)) bool search_level(int level, uintptr_t address,
                                                               block_t *block)
{
    const uintptr_t step = (uintptr_t)1 << cell_bits(level), leaf_span = step << leaf_bits(level);
    const char *cell = cell_at(level, address, false);
    uintptr_t at = address;
    for (int i = 0; i <= 1 << STEP_BITS; i++, at -= step) {
        if (read_cell(level, cell, at, block) && block->start <= address)
            return address - block->start <= block->size;
        if ((at & (leaf_span - 1)) < step)
            cell = cell_at(level, at - step, false);
        else if (cell != NULL)
            cell -= cell_size(level);
    }
    return false;
}

bool shadow_find(uintptr_t address, block_t *block)
{
    if (shadow_at(address, block))
        return true;
    /* Some allocators leave no gap between blocks, so one that ends here comes last. */
    block_t before = {0};
    for (int level = 0; level < LEVELS; level++) {
        if (!(level == 0 ? search_level(0, address, block) : search_level(level, address, block)))
            continue;
        if (address - block->start < block->size)
            return true;
        before = *block;
    }
    *block = before;
    return before.site != 0;
}

bool shadow_is_alone(uintptr_t address, const block_t *block)
{
    for (int level = 0; level < LEVELS; level++) {
        uintptr_t at = address;
        for (int i = 0; i <= 1 << STEP_BITS; i++, at -= (uintptr_t)1 << cell_bits(level)) {
            block_t other;
            if (read_cell(level, cell_at(level, at, false), at, &other) &&
                address - other.start < other.size &&
                (other.start != block->start || other.size != block->size))
                return false;
        }
    }
    return true;
}
