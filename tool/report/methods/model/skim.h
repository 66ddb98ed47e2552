/* Reads and skips numbers eight bytes at a time, for the one pass that sees every rank's cells. */
#ifndef TOOL_REPORT_METHODS_MODEL_SKIM_H
#define TOOL_REPORT_METHODS_MODEL_SKIM_H

#include "tool/report/reader/cursor.h"

#include <endian.h>
#include <string.h>

#define SKIM_LOW_BITS UINT64_C(0x0101010101010101)
#define SKIM_TOP_BITS UINT64_C(0x8080808080808080)

static inline uint64_t skim_word(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
    return le64toh(word);
}

/* As cursor_number. */
static inline uint64_t skim_number(cursor_t *body)
{
    if (strata_likely(body->left > 0 && body->at[0] < 0x80)) {
        body->left--;
        return *body->at++;
    }
    uint64_t word = 0;
    if (strata_likely(body->left >= sizeof(word)))
        word = ~skim_word(body->at);
    if (strata_unlikely((word & SKIM_TOP_BITS) == 0)) {
        cursor_t slow = *body;
        uint64_t number = cursor_number(&slow);
        *body = slow;
        return number;
    }
    uint64_t ends = word & SKIM_TOP_BITS, size = (uint64_t)__builtin_ctzll(ends) / 8 + 1;
    word = ~word & (ends ^ (ends - 1)) & ~SKIM_TOP_BITS;
    word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
    word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
    body->at += size;
    body->left -= size;
    return (word & 0x0fffffffU) | word >> 32 << 28;
}

/* Moves past fewer than 128 numbers. */
static inline void skim_over(cursor_t *body, uint64_t count)
{
    while (count > 0 && body->left >= sizeof(uint64_t)) {
        uint64_t ended =
            ((~skim_word(body->at) & SKIM_TOP_BITS) >> 7) * SKIM_LOW_BITS; /* up to each byte */
        uint64_t enough = (ended + (0x80 - count) * SKIM_LOW_BITS) & SKIM_TOP_BITS;
        size_t size = enough != 0 ? (size_t)__builtin_ctzll(enough) / 8 + 1 : sizeof(uint64_t);
        count = enough != 0 ? 0 : count - (ended >> 56);
        body->at += size;
        body->left -= size;
    }
    for (; count > 0; count--)
        skim_number(body);
}

#endif
