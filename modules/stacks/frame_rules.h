/* How to find a frame's caller: one row of DWARF's call frame table (DWARF 5, section 6.4). */
#ifndef STACKS_FRAME_RULES_H
#define STACKS_FRAME_RULES_H

#include "frame_table.h"
#include "machine.h"

typedef enum rule_kind {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_AT_OFFSET, /* from the canonical frame address */
    RULE_IS_OFFSET,
    RULE_IN_REGISTER,
    RULE_AT_EXPRESSION, /* `value` is where that lies */
    RULE_IS_EXPRESSION,
} rule_kind_t;

typedef struct rule {
    rule_kind_t kind;
    int64_t value;
} rule_t;

typedef struct row {
    uint64_t base; /* the canonical frame address is this register plus the offset, */
    int64_t offset;
    uintptr_t expression; /* unless this is not 0 */
    rule_t rules[REGISTER_COUNT];
} row_t;

bool frame_rules_at(const frame_entry_t *entry, uintptr_t address, row_t *row);

/* Evaluates a DWARF expression whose stack starts with `first`. False if it needs a register that
 * is unknown, or an operation that call frames have no use for. */
bool frame_rules_evaluate(uintptr_t expression, const registers_t *registers, uintptr_t first,
                          uintptr_t *result);

#endif
