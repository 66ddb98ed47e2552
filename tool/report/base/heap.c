/* Allocation that ends the command when memory runs out. */
#include "tool/report/base/heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void heap_exhausted(void)
{
    fputs("strata: error: out of memory while making the report\n", stderr);
    exit(2);
}

static void *checked(void *memory)
{
    if (memory == NULL)
        heap_exhausted();
    return memory;
}

void *heap_zeroed(size_t size)
{
    return checked(calloc(1, size > 0 ? size : 1));
}

void *heap_resize(void *memory, size_t size)
{
    return checked(realloc(memory, size > 0 ? size : 1));
}

void *heap_copy(const void *bytes, size_t size)
{
    char *copy = heap_zeroed(size + 1);
    if (size > 0)
        memcpy(copy, bytes, size);
    return copy;
}

char *heap_vformat(const char *format, va_list arguments)
{
    char *text;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *heap_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = heap_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void heap_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = heap_vformat(format, arguments);
    va_end(arguments);

    size_t used = *text != NULL ? strlen(*text) : 0;
    size_t added = strlen(tail) + 1;
    *text = heap_resize(*text, used + added);
    memcpy(*text + used, tail, added);
    free(tail);
}

void *heap_grow(void *items, size_t count, size_t item_size)
{
    /* The capacity is implied: the least power of two that holds `count`. */
    if ((count & (count - 1)) != 0)
        return checked(items);
    return checked(reallocarray(items, count > 0 ? 2 * count : 1, item_size));
}

void heap_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *))
{
    /* What comes from nodes in their order mostly is sorted. */
    size_t sorted = 1;
    for (const char *at = items; sorted < count && compare(at, at + item_size) <= 0;
         at += item_size)
        sorted++;
    if (sorted < count)
        qsort(items, count, item_size, compare);
}
