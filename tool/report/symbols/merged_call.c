/* GCC's cross-jumping leaves the start of one call, and then a jump into the middle of the other.
 * No debug information says so. This looks for such a jump, in x86-64 code, from a line whose
 * source names the same function. */
#include "tool/report/symbols/merged_call.h"

#include "tool/report/base/regular_file.h"
#include "tool/report/base/uri.h"

#include <ctype.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    JUMP_SHORT = 0xeb,
    JUMP_NEAR = 0xe9,
    NEAR_SIZE = 5,
    LONGEST_LINE = 512,
    MOST_SOURCE = 64 << 20,
};

typedef struct code {
    const unsigned char *bytes;
    uint64_t start, end;
} code_t;

/* The part of a function that holds the address. */
static code_t code_at(Elf *elf, Dwarf_Die *function, uint64_t address)
{
    Dwarf_Addr base, start = 0, end = 0;
    GElf_Ehdr header;
    GElf_Phdr segment;
    size_t size;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(function, next, &base, &start, &end)) > 0 &&
           (address < start || address >= end))
        continue;
    const char *file = elf_rawfile(elf, &size);
    if (next <= 0 || file == NULL || gelf_getehdr(elf, &header) == NULL ||
        header.e_machine != EM_X86_64)
        return (code_t){0};
    for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++)
        if (segment.p_type == PT_LOAD && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset && start >= segment.p_vaddr &&
            end - segment.p_vaddr <= segment.p_filesz)
            return (code_t){(const unsigned char *)file + segment.p_offset +
                                (start - segment.p_vaddr),
                            start, end};
    return (code_t){0};
}

/* Where a jump at the address would lead, or 0. */
static uint64_t target_of(const code_t *code, uint64_t address)
{
    const unsigned char *at = code->bytes + (address - code->start);
    int32_t distance;
    if (at[0] == JUMP_SHORT && code->end - address >= 2)
        return address + 2 + (uint64_t)(int8_t)at[1];
    if (at[0] != JUMP_NEAR || code->end - address < NEAR_SIZE)
        return 0;
    memcpy(&distance, at + 1, sizeof(distance));
    return address + NEAR_SIZE + (uint64_t)distance;
}

/* 0 unless the address is of that file. */
static uint32_t line_at(unit_t *unit, uint64_t address, const char *file)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);
    int line;
    if (row == NULL || dwarf_linesrc(row, NULL, NULL) != file || dwarf_lineno(row, &line) != 0)
        return 0;
    return (uint32_t)line;
}

static bool source_names(const place_t *place, uint32_t line, const char *call)
{
    struct stat status;
    char *path = uri_decode(place->source), text[LONGEST_LINE] = "";
    int fd = regular_file_open(path, &status);
    free(path);
    FILE *in = fd >= 0 && status.st_size <= MOST_SOURCE ? fdopen(fd, "r") : NULL;
    if (in == NULL) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    for (int letter; line > 1 && (letter = getc(in)) != EOF;)
        line -= letter == '\n';
    const char *name = fgets(text, sizeof(text), in) != NULL ? strcasestr(text, call) : NULL;
    fclose(in);
    return name != NULL && !isalnum((unsigned char)name[strlen(call)]) && name[strlen(call)] != '_';
}

uint32_t merged_call_line(binary_t *binary, uint64_t address, const char *call,
                          const place_t *place)
{
    unit_t *unit = place->source != NULL ? debug_index_unit(&binary->index, address) : NULL;
    Dwarf_Die *function = unit != NULL ? debug_index_function(unit, address) : NULL;
    if (function == NULL || binary->code.elf == NULL)
        return 0;
    code_t code = code_at(binary->code.elf, function, address);
    const char *file = dwarf_linesrc(dwarf_getsrc_die(&unit->lines, address), NULL, NULL);
    if (code.bytes == NULL || file == NULL || line_at(unit, address, file) != place->line)
        return 0;

    uint64_t first = address;
    while (first > code.start && line_at(unit, first - 1, file) == place->line)
        first--;
    for (uint64_t at = code.start; at < code.end; at++) {
        uint64_t target = target_of(&code, at);
        uint32_t line = target > first && target <= address ? line_at(unit, at, file) : 0;
        if (line != 0 && line != place->line && source_names(place, line, call))
            return line;
    }
    return 0;
}
