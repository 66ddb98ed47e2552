/* Memory that is freed all at once. */
#ifndef CONFIG_ARENA_H
#define CONFIG_ARENA_H

#include <strata/base.h>

#include <setjmp.h>

/* No function here returns NULL: when memory runs out it jumps to `exhausted`, which the arena's
 * owner sets with setjmp before the first allocation. */
typedef struct config_arena {
    struct config_block *blocks;
    jmp_buf exhausted;
} config_arena_t;

/* A growing list of strings. All zeros is the empty one. */
typedef struct config_names {
    const char **items;
    size_t count;
} config_names_t;

/* Zeroed, and aligned for any type. */
void *config_allocate(config_arena_t *arena, size_t size) __attribute__((returns_nonnull));

/* Returns the array with room for one more item. It must have grown this way from NULL. */
void *config_grow(config_arena_t *arena, void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));

/* The first `length` bytes of `text`, as a string. */
char *config_copy(config_arena_t *arena, const char *text, size_t length);

char *config_format(config_arena_t *arena, const char *format, ...) STRATA_PRINTF(2, 3);

void config_names_add(config_arena_t *arena, config_names_t *names, const char *name);

/* The pieces between any of the separators, without the empty ones. `text` may be NULL. */
config_names_t config_split(config_arena_t *arena, const char *text, const char *separators);

char *config_join(config_arena_t *arena, config_names_t names, const char *separator);

/* Frees all that was allocated, but not the arena itself. */
void config_arena_clear(config_arena_t *arena);

#endif
