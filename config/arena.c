/* Memory that is freed all at once. */
#include "config/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One block per allocation, so that the sanitizers see each one's bounds. */
struct config_block {
    struct config_block *next;
    max_align_t bytes[];
};

void *config_allocate(config_arena_t *arena, size_t size)
{
    struct config_block *block = calloc(1, sizeof(*block) + size);
    if (block == NULL)
        longjmp(arena->exhausted, 1);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *config_grow(config_arena_t *arena, void *items, size_t count, size_t item_size)
{
    if (count == 0)
        return config_allocate(arena, item_size);
    bool full = (count & (count - 1)) == 0;
    if (!full)
        return items;
    return memcpy(config_allocate(arena, 2 * count * item_size), items, count * item_size);
}

char *config_copy(config_arena_t *arena, const char *text, size_t length)
{
    return memcpy(config_allocate(arena, length + 1), text, length);
}

char *config_format(config_arena_t *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        longjmp(arena->exhausted, 1);

    char *text = config_allocate(arena, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void config_names_add(config_arena_t *arena, config_names_t *names, const char *name)
{
    names->items = config_grow(arena, names->items, names->count, sizeof(*names->items));
    names->items[names->count++] = name;
}

config_names_t config_split(config_arena_t *arena, const char *text, const char *separators)
{
    config_names_t pieces = {0};
    while (text != NULL && *(text += strspn(text, separators)) != '\0') {
        size_t length = strcspn(text, separators);
        config_names_add(arena, &pieces, config_copy(arena, text, length));
        text += length;
    }
    return pieces;
}

char *config_join(config_arena_t *arena, config_names_t names, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < names.count; i++)
        size += strlen(names.items[i]) + strlen(separator);

    char *text = config_allocate(arena, size);
    char *end = text;
    for (size_t i = 0; i < names.count; i++)
        end = stpcpy(stpcpy(end, i == 0 ? "" : separator), names.items[i]);
    return text;
}

void config_arena_clear(config_arena_t *arena)
{
    while (arena->blocks != NULL) {
        struct config_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
