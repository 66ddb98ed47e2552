/* The global symbols of an object, archive, library or program. */
#ifndef PRELINK_SYMBOLS_H
#define PRELINK_SYMBOLS_H

#include "config/arena.h"

typedef struct symbol {
    const char *name; /* without its version */
    bool defined;
    bool function;
    bool visible; /* outside its binary, and at a fixed address */
} symbol_t;

/* Sorted by name, each once: defined if any member of an archive defines it. */
typedef struct symbols {
    symbol_t *items;
    size_t count;
    bool archive;
} symbols_t;

/* Empty if the file cannot be read. */
symbols_t symbols_read(config_arena_t *arena, const char *path);

const symbol_t *symbols_find(symbols_t symbols, const char *name);
bool symbols_define(symbols_t symbols, const char *name);
bool symbols_import(symbols_t symbols, const char *name);

#endif
