/* The variables in a binary's symbol table. */
#ifndef TYPES_SYMBOLS_H
#define TYPES_SYMBOLS_H

#include "binary.h"
#include "layout.h"

/* Added to the offset of a thread-local variable, which has no address of its own. */
#define SYMBOL_THREAD_LOCAL ((uint64_t)1 << 63)

typedef struct symbol {
    uint64_t start, size;
    const char *name;
    const char *linkage_name; /* NULL unless other units may name it */
    Dwarf_Die *die;
    const layout_t *layout;
    bool writable;
    bool shared;         /* several variables lie in it, so it has no one type */
    atomic_bool settled; /* from then on nothing changes, and it may be read with no lock */
} symbol_t;

typedef struct symbols {
    symbol_t *items; /* by address, and apart */
    size_t count;
    symbol_t **by_name;
    size_t named_count;
    uint64_t thread_local_start, thread_local_size; /* of the image that threads copy */
} symbols_t;

/* It needs the lock. NULL without memory. */
symbols_t *symbols_of(binary_t *binary);

symbol_t *symbols_at(const symbols_t *symbols, uint64_t address);
symbol_t *symbols_named(const symbols_t *symbols, const char *name);

#endif
