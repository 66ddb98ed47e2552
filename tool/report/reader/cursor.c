/* Decodes numbers, strings and sections. */
#include "tool/report/reader/cursor.h"

#include <string.h>

static void fail(cursor_t *cursor)
{
    cursor->failed = true;
    cursor->left = 0;
}

static cursor_t take(cursor_t *cursor, uint64_t size)
{
    if (size > cursor->left) {
        fail(cursor);
        size = 0;
    }
    cursor_t taken = {.at = cursor->at, .left = size};
    cursor->at += size;
    cursor->left -= size;
    return taken;
}

uint64_t cursor_number(cursor_t *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->left > 0; shift += 7) {
        unsigned char byte = *cursor->at++;
        cursor->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    fail(cursor);
    return 0;
}

uint64_t cursor_little_endian(cursor_t *cursor, size_t size)
{
    cursor_t bytes = take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.left; i++)
        value |= (uint64_t)bytes.at[i] << (8 * i);
    return value;
}

strata_location_t cursor_location(cursor_t *cursor)
{
    uint64_t object = cursor_number(cursor);
    uint64_t offset = cursor_number(cursor);
    return (strata_location_t){object <= UINT32_MAX ? (uint32_t)object : 0, offset};
}

cursor_t cursor_bytes(cursor_t *cursor)
{
    return take(cursor, cursor_number(cursor));
}

const char *cursor_text(cursor_t *cursor, pool_t *pool)
{
    cursor_t bytes = cursor_bytes(cursor);
    return pool_bytes(pool, bytes.at, bytes.left);
}

bool cursor_section(cursor_t *payload, const char *name, section_t *section)
{
    while (payload->left > 0) {
        section->name = cursor_bytes(payload);
        section->version = cursor_number(payload);
        section->layer = cursor_number(payload);
        section->body = take(payload, cursor_little_endian(payload, 4));
        if (!payload->failed && section->name.left == strlen(name) &&
            memcmp(section->name.at, name, section->name.left) == 0)
            return true;
    }
    return false;
}
