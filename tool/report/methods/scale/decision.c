/* Finds the conditional jump that leads to a block of x86-64 code, for the line of its `if`.
 *
 * Nothing is disassembled. The compiler begins both of a jump's ways with the coverage call, so
 * bytes that read as a jump are taken for one only if both its ways lead straight to such a call.
 */
#include "tool/report/methods/scale/scale.h"
#include "tool/report/symbols/binary.h"

#include <gelf.h>
#include <string.h>
#include <sys/param.h>

enum {
    CALL = 0xe8,
    CALL_SIZE = 5,
    LEAD_IN = 24,   /* bytes of spills and reloads that may come before the call */
    WINDOW = 16384, /* how far from the block to look */
};

typedef struct code {
    const unsigned char *bytes;
    uint64_t start, end; /* addresses */
} code_t;

static code_t code_at(Elf *elf, uint64_t address)
{
    GElf_Ehdr header;
    size_t size = 0;
    const char *file = elf != NULL ? elf_rawfile(elf, &size) : NULL;
    if (file == NULL || gelf_getehdr(elf, &header) == NULL || header.e_machine != EM_X86_64)
        return (code_t){0};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz &&
            segment.p_offset <= size && segment.p_filesz <= size - segment.p_offset)
            return (code_t){(const unsigned char *)file + segment.p_offset, segment.p_vaddr,
                            segment.p_vaddr + segment.p_filesz};
    return (code_t){0};
}

/* -1 outside the code. */
static int byte_at(const code_t *code, uint64_t address)
{
    return address >= code->start && address < code->end ? code->bytes[address - code->start] : -1;
}

/* Where an instruction leads that ends at `next` with a 32-bit distance, or 0. */
static uint64_t far_target(const code_t *code, uint64_t next)
{
    int32_t distance;
    if (next < code->start + sizeof(distance) || next > code->end)
        return 0;
    memcpy(&distance, code->bytes + (next - sizeof(distance) - code->start), sizeof(distance));
    return next + (uint64_t)(int64_t)distance;
}

/* The coverage call with which the code at `address` begins, or 0. */
static uint64_t call_after(const code_t *code, uint64_t address, uint64_t function)
{
    for (uint64_t at = address; at <= address + LEAD_IN; at++)
        if (byte_at(code, at) == CALL && far_target(code, at + CALL_SIZE) == function)
            return at;
    return 0;
}

/* Gives the two ways of what reads as a conditional jump. */
static bool ways_of(const code_t *code, uint64_t at, uint64_t ways[2])
{
    int first = byte_at(code, at), second = byte_at(code, at + 1);
    if (first >> 4 == 0x7 && second >= 0) {
        ways[0] = at + 2;
        ways[1] = at + 2 + (uint64_t)(second < 128 ? second : second - 256);
        return true;
    }
    ways[0] = at + 6;
    ways[1] = first == 0x0f && second >> 4 == 0x8 ? far_target(code, at + 6) : 0;
    return ways[1] != 0;
}

/* Of several, the one whose ways have the shortest lead-ins. 0 if there is none. */
static uint64_t find_jump(const code_t *code, uint64_t call)
{
    uint64_t function = far_target(code, call + CALL_SIZE), best = 0, least = UINT64_MAX, ways[2];
    if (byte_at(code, call) != CALL)
        return 0;
    for (uint64_t at = call - MIN(call - code->start, WINDOW); at < call + WINDOW; at++) {
        if (!ways_of(code, at, ways) || (call - ways[0] > LEAD_IN && call - ways[1] > LEAD_IN))
            continue;
        uint64_t on = call_after(code, ways[0], function),
                 off = call_after(code, ways[1], function);
        uint64_t lead_in = (on - ways[0]) + (off - ways[1]);
        if (on != 0 && off != 0 && on != off && (on == call || off == call) && lead_in < least) {
            least = lead_in;
            best = at;
        }
    }
    return best;
}

const place_t *scale_decision(const census_t *census, const feature_t *block, pool_t *pool)
{
    const build_t *build = map_find(&census->builds, &block->build, sizeof(block->build));
    if (build == NULL || census->symbols == NULL || block->offset < CALL_SIZE)
        return NULL;
    binary_t binary;
    binary_open(&binary, &build->object, &(search_path_t){0});
    code_t code = code_at(binary.code.elf, block->offset);
    uint64_t jump = code.bytes != NULL ? find_jump(&code, block->offset + 1 - CALL_SIZE) : 0;
    binary_close(&binary);
    const place_t *place = jump != 0 ? census_place(census, block->build, jump, pool) : NULL;
    return place != NULL && place->file != NULL ? place : NULL;
}
