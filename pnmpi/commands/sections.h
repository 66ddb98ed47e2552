/* The sections of an ELF file of this machine's word size and byte order. */
#ifndef PNMPI_COMMANDS_SECTIONS_H
#define PNMPI_COMMANDS_SECTIONS_H

#include "pnmpi/commands/bytes.h"

#include <link.h>

/* Fails unless it is such a file. */
size_t sections_count(const bytes_t *file);

/* These are valid until the file grows. */
ElfW(Shdr) * sections_header(const bytes_t *file, size_t index);
void *sections_contents(const bytes_t *file, size_t index);

/* The first section of this type, or 0. */
size_t sections_find(const bytes_t *file, uint32_t type);

/* Gives a section that is not loaded new contents, at the end of the file. */
void sections_replace(bytes_t *file, size_t index, const bytes_t *contents);

/* Gives the dynamic symbols a new string table and a new hash table, in a new segment. */
void sections_replace_dynamic(bytes_t *file, size_t symbols, const bytes_t *strings);

#endif
