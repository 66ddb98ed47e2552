/* Decodes numbers, strings and sections. */
#include "tool/report/reader/cursor.h"

#include "record/format.h"

#include <endian.h>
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

uint64_t cursor_long_number(cursor_t *cursor)
{
    const unsigned char *at = cursor->at;
    size_t most = cursor->left < 10 ? cursor->left : 10;
    uint64_t value = 0;
    for (size_t i = 0; i < most; i++) {
        value |= (uint64_t)(at[i] & 0x7f) << (7 * i);
        if (at[i] < 0x80) {
            cursor->at += i + 1;
            cursor->left -= i + 1;
            return value;
        }
    }
    fail(cursor);
    return 0;
}

uint64_t cursor_little_endian(cursor_t *cursor, size_t size)
{
    cursor_t bytes = take(cursor, size);
    uint64_t value = 0;
    if (bytes.left == size)
        memcpy(&value, bytes.at, size);
    return le64toh(value);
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

bool cursor_next_section(cursor_t *payload, section_t *section)
{
    if (payload->left == 0)
        return false;
    section->name = cursor_bytes(payload);
    section->version = cursor_number(payload);
    section->layer = cursor_number(payload);
    uint64_t length = cursor_little_endian(payload, 4);
    section->body = take(payload, length & ~RECORD_LENGTH_COMMON);
    section->common = 0;
    if ((length & RECORD_LENGTH_COMMON) != 0) {
        section->common = cursor_little_endian(&section->body, RECORD_KEY_SIZE);
        if (section->common == 0)
            fail(payload);
    }
    return !payload->failed;
}

/* Most look-ups pass over most sections, whose heads have only numbers of one byte. */
static void skip_other_sections(cursor_t *payload, const char *name, size_t length)
{
    enum {
        FIXED = 3 + sizeof(uint32_t)
    };
    const unsigned char *at = payload->at;
    size_t left = payload->left;
    while (left > FIXED && at[0] <= left - FIXED) {
        size_t size = at[0];
        if ((size | at[size + 1] | at[size + 2]) >= 0x80 ||
            (size == length && at[1] == (unsigned char)name[0]))
            break;
        uint32_t body;
        memcpy(&body, at + size + 3, sizeof(body));
        size += FIXED + (le32toh(body) & ~RECORD_LENGTH_COMMON);
        if (size > left)
            break;
        at += size;
        left -= size;
    }
    payload->at = at;
    payload->left = left;
}

bool cursor_section(cursor_t *payload, const char *name, section_t *section)
{
    size_t length = strlen(name);
    do {
        if (length > 0)
            skip_other_sections(payload, name, length);
        if (!cursor_next_section(payload, section))
            return false;
    } while (section->name.left != length || memcmp(section->name.at, name, length) != 0);
    return true;
}
