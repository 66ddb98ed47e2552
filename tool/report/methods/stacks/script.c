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

/* Returns the end of the character in UTF-8. */
static char *put_character(char *to, unsigned long code)
{
    /* Python holds a byte of a path that is no UTF-8 as a lone surrogate. */
    if (code >= 0xdc80 && code <= 0xdcff) {
        *to = (char)code;
        return to + 1;
    }
    unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *to++ = (char)((more > 0 ? 0xff80U >> more : 0) | code >> 6 * more);
    while (more-- > 0)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

/* CPython writes all but printable ASCII as \xNN, \uNNNN or \UNNNNNNNN. */
static const char *unescaped(char *text, pool_t *pool)
{
    char *to = text;
    for (const char *from = text; *from != '\0';) {
        size_t digits = *from != '\\'    ? 0
                        : from[1] == 'x' ? 2
                        : from[1] == 'u' ? 4
                        : from[1] == 'U' ? 8
                                         : 0;
        char number[9] = "";
        if (digits > 0 && strspn(from + 2, "0123456789abcdef") >= digits)
            memcpy(number, from + 2, digits);
        unsigned long code = strtoul(number, NULL, 16);
        if (code > 0 && code <= 0x10ffff) {
            to = put_character(to, code);
            from += 2 + digits;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return pool_text(pool, text);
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
    const char *file = unescaped(line + strlen(opening), pool);
    *place = (place_t){.function = unescaped(rest + strlen(closing), pool),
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
