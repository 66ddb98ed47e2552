/* The live heap blocks, by address. Nothing here locks or calls the allocator. */
#ifndef TYPES_SHADOW_H
#define TYPES_SHADOW_H

#include <strata/base.h>

enum {
    SHADOW_SITE_BITS = 16
};

typedef struct block {
    uintptr_t start;
    size_t size;
    uint32_t site; /* never 0 */
} block_t;

bool shadow_open(void);

/* Only the thread that owns a block adds or takes it. Without memory, a block is left out. */
void shadow_add(block_t block);
bool shadow_take(uintptr_t start, block_t *block);

/* The block that begins here. */
bool shadow_at(uintptr_t start, block_t *block);

/* The block that holds the address, or ends at it. It may read 264 cells. */
bool shadow_find(uintptr_t address, block_t *block);

/* Whether no other block claims the address, as one would whose end was not seen. */
bool shadow_is_alone(uintptr_t address, const block_t *block);

#endif
