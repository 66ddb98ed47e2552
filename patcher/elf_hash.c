/* Counts the symbols of a GNU hash table. */
#include "patcher/elf_hash.h"

#include <link.h>

size_t elf_gnu_hash_count(const uint32_t *table, size_t size)
{
    enum {
        HEADER_WORDS = 4
    };
    size_t words = size / sizeof(*table);
    if (words < HEADER_WORDS)
        return 0;
    size_t bucket_count = table[0];
    size_t first_hashed = table[1];
    size_t buckets = HEADER_WORDS + (size_t)table[2] * (sizeof(ElfW(Addr)) / sizeof(*table));
    size_t chains = buckets + bucket_count;
    if (chains > words)
        return 0;

    size_t last = 0;
    for (size_t i = buckets; i < chains; i++)
        if (table[i] > last)
            last = table[i];
    if (last < first_hashed)
        return first_hashed;
    /* The lowest bit marks the end of a chain. */
    for (; chains + last - first_hashed < words; last++)
        if (table[chains + last - first_hashed] & 1)
            return last + 1;
    return 0;
}
