/* Allocation for the report. Without memory there is no report, so these exit with status 2. */
#ifndef TOOL_REPORT_BASE_HEAP_H
#define TOOL_REPORT_BASE_HEAP_H

#include <stdarg.h>
#include <strata/base.h>

#define HEAP_RESULT __attribute__((returns_nonnull, warn_unused_result))

_Noreturn void heap_exhausted(void);

HEAP_RESULT void *heap_zeroed(size_t size);
HEAP_RESULT void *heap_resize(void *memory, size_t size);
HEAP_RESULT STRATA_PRINTF(1, 2) char *heap_format(const char *format, ...);
HEAP_RESULT STRATA_PRINTF(1, 0) char *heap_vformat(const char *format, va_list arguments);

/* A copy of the bytes, with a NUL after them. */
HEAP_RESULT void *heap_copy(const void *bytes, size_t size);

/* Adds to the end of `*text`, which may be NULL. */
STRATA_PRINTF(2, 3) void heap_append(char **text, const char *format, ...);

/* Makes room for one more item in an array that has grown only through this function. */
HEAP_RESULT void *heap_grow(void *items, size_t count, size_t item_size);

/* Evaluates to the new last item of the array. */
#define HEAP_PUSH(items, count)                                                                    \
    (*((items) = heap_grow((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++]))

/* As qsort, but an empty array may be NULL. */
void heap_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *));

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
