/* Counts a binary's dynamic symbols, which only its hash table reveals. */
#ifndef PATCHER_ELF_HASH_H
#define PATCHER_ELF_HASH_H

#include <stddef.h>
#include <stdint.h>

/* `table` is the DT_GNU_HASH table, of which at most `size` bytes may be read. 0 if it is damaged,
 * and too few if the binary exports nothing. */
size_t elf_gnu_hash_count(const uint32_t *table, size_t size);

#endif
