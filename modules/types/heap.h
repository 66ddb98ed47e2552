/* Follows the allocator, and notes who asked for each block. */
#ifndef TYPES_HEAP_H
#define TYPES_HEAP_H

#include "shadow.h"

enum {
    HEAP_SITE_UNKNOWN = 1,
    HEAP_SITE_POOL, /* the block holds annotations, which end with it */
};

/* Finds no allocator in a static program, or in one that has its own. Then no block is known. */
void heap_open(void);

/* Whether the allocator is followed, and is that of glibc. */
bool heap_is_glibc(void);

bool heap_find(uintptr_t address, block_t *block);

/* The number for a return address, and the reverse, which gives 0 for the two above. */
uint32_t heap_site(uintptr_t caller);
uintptr_t heap_site_address(uint32_t site);

/* Gives the block that begins here another site. False if there is none of `size` bytes. */
bool heap_assign(uintptr_t start, size_t size, uint32_t site);

typedef enum heap_trust {
    HEAP_STALE,  /* the allocator's own records disagree */
    HEAP_LIKELY, /* the allocator is not glibc's, and may have other ways to free */
    HEAP_CERTAIN,
} heap_trust_t;

heap_trust_t heap_confirm(uintptr_t address, const block_t *block);

#endif
