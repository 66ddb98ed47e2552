/* Searches .eh_frame_hdr, and decodes the headers of an FDE and its CIE. */
#include "frame_table.h"

#include <string.h>

/* Of pointers. */
enum {
    ENCODING_WORD = 0x00,
    ENCODING_ULEB = 0x01,
    ENCODING_SIGNED = 0x08,
    ENCODING_FORMAT = 0x0f,
    ENCODING_FROM_HERE = 0x10,
    ENCODING_BASE = 0x70,
    ENCODING_OF_INDEX = 0x3b, /* 32 bits from the index's start: the one that linkers write */
};

static uintptr_t read_pointer(reader_t *reader, uint64_t encoding)
{
    static const size_t sizes[8] = {sizeof(uintptr_t), 0, 2, 4, 8};
    uintptr_t base = (encoding & ENCODING_BASE) == ENCODING_FROM_HERE ? reader->at : 0;
    bool is_signed = (encoding & ENCODING_SIGNED) != 0;
    size_t size = sizes[encoding & 7];
    if ((encoding & 7) == ENCODING_ULEB)
        return base + (is_signed ? (uintptr_t)reader_sleb(reader) : reader_uleb(reader));
    reader->failed |= size == 0;
    if (size == 0)
        return 0;
    return base + (is_signed ? (uintptr_t)reader_signed(reader, size) : reader_fixed(reader, size));
}

/* The last FDE that starts no later than the address, or 0. */
static uintptr_t search_index(uintptr_t index, uintptr_t address)
{
    reader_t reader = {index, false};
    unsigned char header[4]; /* the version, and three encodings */
    if (!memory_read(header, index, sizeof(header)) || header[0] != 1 ||
        header[3] != ENCODING_OF_INDEX)
        return 0;
    reader.at += sizeof(header);
    read_pointer(&reader, header[1]);
    size_t low = 0, high = read_pointer(&reader, header[2]);
    uintptr_t table = reader.at, found = 0;
    while (low < high && !reader.failed) {
        size_t middle = low + (high - low) / 2;
        reader.at = table + 8 * middle;
        if (index + (uintptr_t)reader_signed(&reader, 4) <= address) {
            found = index + (uintptr_t)reader_signed(&reader, 4);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return reader.failed ? 0 : found;
}

/* Returns where the entry ends. */
static uintptr_t read_length(reader_t *reader)
{
    uint64_t length = reader_fixed(reader, 4);
    reader->failed |= length == 0 || length == UINT32_MAX;
    return reader->at + length;
}

typedef struct common {
    uint64_t encoding; /* of an FDE's addresses */
    bool augmented;
} common_t;

static void read_augmentation(reader_t *reader, const char *letters, common_t *common,
                              frame_entry_t *entry)
{
    uint64_t length = reader_uleb(reader);
    uintptr_t end = reader->at + length;
    for (; *letters != '\0'; letters++) {
        if (*letters == 'R')
            common->encoding = reader_fixed(reader, 1);
        else if (*letters == 'P')
            read_pointer(reader, reader_fixed(reader, 1));
        else if (*letters == 'L')
            reader->at++;
        else if (*letters == 'S')
            entry->is_signal = true;
    }
    reader->at = end;
}

static bool read_common(uintptr_t address, common_t *common, frame_entry_t *entry)
{
    reader_t reader = {address, false};
    uintptr_t end = read_length(&reader);
    reader.failed |= reader_fixed(&reader, 4) != 0;
    uint64_t version = reader_fixed(&reader, 1);
    char letters[8] = "";
    size_t count = 0;
    while (count < sizeof(letters) && (letters[count] = (char)reader_fixed(&reader, 1)) != '\0')
        count++;
    if (count == sizeof(letters) || (count > 0 && letters[0] != 'z') || version > 3)
        return false;
    entry->code_unit = reader_uleb(&reader);
    entry->data_unit = reader_sleb(&reader);
    entry->return_register = version == 1 ? reader_fixed(&reader, 1) : reader_uleb(&reader);
    *common = (common_t){ENCODING_WORD, count > 0};
    if (common->augmented)
        read_augmentation(&reader, letters + 1, common, entry);
    entry->common_rules = (span_t){reader.at, end};
    return !reader.failed;
}

bool frame_table_find(uintptr_t address, frame_entry_t *entry)
{
    const strata_binary_t *binary = memory_binary(address);
    reader_t reader = {binary != NULL ? search_index(binary->unwind_index, address) : 0, false};
    uintptr_t end = read_length(&reader), link = reader.at;
    link -= reader_fixed(&reader, 4);
    common_t common;
    *entry = (frame_entry_t){0};
    if (reader.failed || !read_common(link, &common, entry))
        return false;
    entry->code.start = read_pointer(&reader, common.encoding);
    entry->code.end = entry->code.start + read_pointer(&reader, common.encoding & ENCODING_FORMAT);
    uint64_t skipped = common.augmented ? reader_uleb(&reader) : 0;
    entry->rules = (span_t){reader.at + skipped, end};
    return !reader.failed && address >= entry->code.start && address < entry->code.end;
}
