/* Turns CPython's traceback into frames. */
#include "tool/report/methods/stacks/samples.h"

#include "tool/report/base/heap.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool is_users(const char *file)
{
    return fnmatch("*/lib*/python[0-9]*/*", file, 0) != 0;
}

/* `  File "solver.py", line 41 in refine` */
static bool parse(char *line, place_t *place, pool_t *pool)
{
    static const char opening[] = "  File \"", middle[] = "\", line ", closing[] = " in ";
    char *end = strstr(line, middle), *rest;
    if (strncmp(line, opening, strlen(opening)) != 0 || end == NULL || end < line + strlen(opening))
        return false;
    *end = '\0';
    unsigned long number = strtoul(end + strlen(middle), &rest, 10);
    if (number == 0 || number > INT32_MAX || strncmp(rest, closing, strlen(closing)) != 0)
        return false;
    const char *file = pool_text(pool, line + strlen(opening));
    *place = (place_t){.function = pool_text(pool, rest + strlen(closing)),
                       .file = file,
                       .line = (uint32_t)number,
                       .application = is_users(file)};
    return true;
}

void trace_add_script(trace_t *trace, symbols_t *symbols)
{
    if (trace->script.left == 0)
        return;
    char *text = heap_copy(trace->script.at, trace->script.left);
    for (char *line; trace->count < STRATA_SAMPLE_DEPTH && (line = strrchr(text, '\n')) != NULL;) {
        place_t place;
        *line = '\0';
        if (parse(line + 1, &place, symbols_pool(symbols)) &&
            strncmp(place.file, "<frozen ", 8) != 0)
            HEAP_PUSH(trace->frames, trace->count) =
                (frame_shown_t){.place = symbols_intern(symbols, place)};
    }
    free(text);
}
