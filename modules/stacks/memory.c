/* A small cache in front of strata_peek, which costs a system call. */
#include "memory.h"

#include <string.h>

enum {
    LINE_SIZE = 1024,
    LINE_COUNT = 32,
    COPY_SIZE = 1 << 16,
    BINARY_COUNT = 16,
};

static struct {
    uintptr_t tags[LINE_COUNT]; /* 0 if the line is empty */
    unsigned char lines[LINE_COUNT][LINE_SIZE];
    strata_binary_t binaries[BINARY_COUNT];
    size_t binaries_found;
} cache;

static struct {
    uintptr_t start;
    size_t size;
    bool left;
    unsigned char bytes[COPY_SIZE];
} copy;

void memory_reset(void)
{
    memset(cache.tags, 0, sizeof(cache.tags));
    cache.binaries_found = 0;
    copy.size = 0;
    copy.left = false;
}

void memory_copy_stack(uintptr_t sp)
{
    memory_reset();
    copy.start = sp;
    copy.size = strata_peek(copy.bytes, sp, COPY_SIZE);
}

bool memory_left_copy(void)
{
    return copy.left;
}

bool memory_read(void *into, uintptr_t from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uintptr_t tag = (from + i) / LINE_SIZE;
        size_t line = tag % LINE_COUNT;
        if (tag == 0)
            return false;
        if (cache.tags[line] != tag) {
            cache.tags[line] = 0;
            if (strata_peek(cache.lines[line], tag * LINE_SIZE, LINE_SIZE) != LINE_SIZE)
                return false;
            cache.tags[line] = tag;
        }
        ((unsigned char *)into)[i] = cache.lines[line][(from + i) % LINE_SIZE];
    }
    return true;
}

bool memory_read_stack(uintptr_t *word, uintptr_t from)
{
    if (copy.size >= sizeof(*word) && from - copy.start <= copy.size - sizeof(*word)) {
        memcpy(word, copy.bytes + (from - copy.start), sizeof(*word));
        return true;
    }
    bool found = memory_read(word, from, sizeof(*word));
    copy.left |= found;
    return found;
}

const strata_binary_t *memory_binary(uintptr_t address)
{
    for (size_t i = 0; i < cache.binaries_found && i < BINARY_COUNT; i++)
        if (address >= cache.binaries[i].start && address < cache.binaries[i].end)
            return &cache.binaries[i];
    strata_binary_t binary;
    if (!strata_binary_find(address, &binary))
        return NULL;
    strata_binary_t *kept = &cache.binaries[cache.binaries_found++ % BINARY_COUNT];
    *kept = binary;
    return kept;
}

uint64_t reader_fixed(reader_t *reader, size_t size)
{
    uint64_t value = 0;
    size_t skip = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(value) - size : 0;
    reader->failed = reader->failed || !memory_read((char *)&value + skip, reader->at, size);
    reader->at += size;
    return reader->failed ? 0 : value;
}

static int64_t extend_sign(uint64_t value, size_t bits)
{
    uint64_t sign = (uint64_t)1 << (bits - 1 < 64 ? bits - 1 : 63);
    return (int64_t)((value ^ sign) - sign);
}

int64_t reader_signed(reader_t *reader, size_t size)
{
    return extend_sign(reader_fixed(reader, size), 8 * size);
}

static uint64_t read_leb(reader_t *reader, size_t *bits)
{
    uint64_t value = 0, byte;
    *bits = 0;
    do {
        byte = reader_fixed(reader, 1);
        value |= (byte & 0x7f) << *bits;
        *bits += 7;
    } while ((byte & 0x80) != 0 && *bits < 64);
    return value;
}

uint64_t reader_uleb(reader_t *reader)
{
    size_t bits;
    return read_leb(reader, &bits);
}

int64_t reader_sleb(reader_t *reader)
{
    size_t bits;
    uint64_t value = read_leb(reader, &bits);
    return extend_sign(value, bits);
}
