/* Interns strings, made safe to show. */
#include "tool/report/base/pool.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST = 8192 /* bytes kept of a string */
};

static const char replacement[] = "\xef\xbf\xbd";

/* The length of the UTF-8 sequence at `bytes` (RFC 3629), or 0 if there is none. */
static size_t decode(const unsigned char *bytes, size_t size, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = 0;
    while (length < 5 && (bytes[0] & (0x80U >> length)) != 0)
        length++;
    *code = bytes[0] & (0x7fU >> length);
    if (length == 0)
        return 1;
    if (length == 1 || length > 4 || length > size)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* C0 and C1 controls, line separators, and the marks that reorder text. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0x200e || code == 0x200f || code == 0x61c;
}

static size_t clean(const unsigned char *bytes, size_t size, char *out)
{
    size_t used = 0;
    for (size_t at = 0; at < size && used < LONGEST;) {
        uint32_t code;
        size_t length = decode(bytes + at, size - at, &code);
        if (length == 1 && (code == '\t' || code == '\n' || code == '\r')) {
            out[used++] = ' ';
        } else if (length == 0 || is_control(code)) {
            memcpy(out + used, replacement, sizeof(replacement) - 1);
            used += sizeof(replacement) - 1;
        } else {
            for (size_t i = 0; i < length; i++)
                out[used++] = (char)bytes[at + i];
        }
        at += length > 0 ? length : 1;
    }
    return used;
}

static const char *add_cleaned(pool_t *pool, const void *bytes, size_t size)
{
    char cleaned[LONGEST + 4];
    size_t used = clean(bytes, size, cleaned);
    bool added;
    char *text = map_get(&pool->strings, cleaned, used, used + 1, &added);
    if (added)
        memcpy(text, cleaned, used);
    return text;
}

/* Cleaning leaves a string of the pool as it is. */
const char *pool_bytes(pool_t *pool, const void *bytes, size_t size)
{
    const char *known = map_find(&pool->strings, size > 0 ? bytes : "", size);
    return known != NULL ? known : add_cleaned(pool, bytes, size);
}

const char *pool_text(pool_t *pool, const char *text)
{
    return pool_bytes(pool, text, strlen(text));
}

const char *pool_take(pool_t *pool, char *text)
{
    const char *pooled = pool_text(pool, text);
    free(text);
    return pooled;
}

const char *pool_format(pool_t *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = heap_vformat(format, arguments);
    va_end(arguments);
    return pool_take(pool, text);
}

const void *pool_intern(pool_t *pool, const void *bytes, size_t size)
{
    bool added;
    void *thing = map_get(&pool->things, bytes, size, size, &added);
    return added ? memcpy(thing, bytes, size) : thing;
}

void pool_free(pool_t *pool)
{
    map_free(&pool->strings);
    map_free(&pool->things);
}
