/* Runs call frame instructions and their expressions. */
#include "frame_rules.h"

#include <dwarf.h>

enum {
    REMEMBERED_MAX = 8,
    OPERAND_MAX = 8,
    LOW_BITS = 0x3f,
};

typedef struct program {
    const frame_entry_t *entry;
    reader_t reader;
    uintptr_t location;
    row_t row;
    row_t initial;
    row_t remembered[REMEMBERED_MAX];
    size_t depth;
} program_t;

static void set_rule(program_t *program, uint64_t number, rule_kind_t kind, int64_t value)
{
    if (number < REGISTER_COUNT)
        program->row.rules[number] = (rule_t){kind, value};
}

static void restore_rule(program_t *program, uint64_t number)
{
    if (number < REGISTER_COUNT)
        program->row.rules[number] = program->initial.rules[number];
}

static int64_t read_offset(program_t *program, bool is_signed)
{
    reader_t *reader = &program->reader;
    uint64_t factor = is_signed ? (uint64_t)reader_sleb(reader) : reader_uleb(reader);
    return (int64_t)(factor * (uint64_t)program->entry->data_unit);
}

static uintptr_t skip_expression(reader_t *reader)
{
    uintptr_t start = reader->at;
    uint64_t length = reader_uleb(reader);
    reader->at += length;
    return start;
}

static bool run_on_address(program_t *program, uint64_t code)
{
    reader_t *reader = &program->reader;
    row_t *row = &program->row;
    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_register) {
        row->base = reader_uleb(reader);
        row->expression = 0;
    }
    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_offset)
        row->offset = (int64_t)reader_uleb(reader);
    else if (code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_offset_sf)
        row->offset = read_offset(program, true);
    else if (code == DW_CFA_def_cfa_expression)
        row->expression = skip_expression(reader);
    else
        return code == DW_CFA_def_cfa_register;
    return true;
}

static bool run_on_register(program_t *program, uint64_t code)
{
    reader_t *reader = &program->reader;
    uint64_t number = reader_uleb(reader);
    if (code == DW_CFA_offset_extended || code == DW_CFA_offset_extended_sf)
        set_rule(program, number, RULE_AT_OFFSET,
                 read_offset(program, code == DW_CFA_offset_extended_sf));
    else if (code == DW_CFA_val_offset || code == DW_CFA_val_offset_sf)
        set_rule(program, number, RULE_IS_OFFSET,
                 read_offset(program, code == DW_CFA_val_offset_sf));
    else if (code == DW_CFA_expression || code == DW_CFA_val_expression)
        set_rule(program, number,
                 code == DW_CFA_expression ? RULE_AT_EXPRESSION : RULE_IS_EXPRESSION,
                 (int64_t)skip_expression(reader));
    else if (code == DW_CFA_undefined || code == DW_CFA_same_value)
        set_rule(program, number, code == DW_CFA_undefined ? RULE_UNDEFINED : RULE_SAME, 0);
    else if (code == DW_CFA_register)
        set_rule(program, number, RULE_IN_REGISTER, (int64_t)reader_uleb(reader));
    else if (code == DW_CFA_restore_extended)
        restore_rule(program, number);
    else
        return code == DW_CFA_GNU_args_size;
    return true;
}

static bool run_one(program_t *program)
{
    reader_t *reader = &program->reader;
    uint64_t code = reader_fixed(reader, 1), low = code & LOW_BITS;
    if (code - low == DW_CFA_advance_loc)
        program->location += low * program->entry->code_unit;
    else if (code - low == DW_CFA_offset)
        set_rule(program, low, RULE_AT_OFFSET, read_offset(program, false));
    else if (code - low == DW_CFA_restore)
        restore_rule(program, low);
    else if (code >= DW_CFA_advance_loc1 && code <= DW_CFA_advance_loc4)
        program->location += reader_fixed(reader, (size_t)1 << (code - DW_CFA_advance_loc1)) *
                             program->entry->code_unit;
    else if (code == DW_CFA_remember_state && program->depth < REMEMBERED_MAX)
        program->remembered[program->depth++] = program->row;
    else if (code == DW_CFA_restore_state && program->depth > 0)
        program->row = program->remembered[--program->depth];
    /* On AArch64 the second says that the return address is signed. */
    else if (code != DW_CFA_nop && code != DW_CFA_GNU_window_save)
        return run_on_address(program, code) || run_on_register(program, code);
    return true;
}

static bool run(program_t *program, span_t rules, uintptr_t address)
{
    program->reader = (reader_t){rules.start, false};
    while (program->reader.at < rules.end && program->location <= address)
        if (!run_one(program) || program->reader.failed)
            return false;
    return true;
}

bool frame_rules_at(const frame_entry_t *entry, uintptr_t address, row_t *row)
{
    static program_t program; /* a signal's stack may be small */
    program.entry = entry;
    program.location = entry->code.start;
    program.row = program.initial = (row_t){0};
    program.depth = 0;
    if (!run(&program, entry->common_rules, address))
        return false;
    program.initial = program.row;
    bool sound = run(&program, entry->rules, address);
    *row = program.row;
    return sound;
}

static bool combine(uint64_t code, uintptr_t *left, uintptr_t right)
{
    if (code == DW_OP_plus)
        *left += right;
    else if (code == DW_OP_minus)
        *left -= right;
    else if (code == DW_OP_mul)
        *left *= right;
    else if (code == DW_OP_and)
        *left &= right;
    else if (code == DW_OP_shl && right < 8 * sizeof(right))
        *left <<= right;
    else if (code == DW_OP_ge)
        *left = (intptr_t)*left >= (intptr_t)right;
    else
        return false;
    return true;
}

/* Runs an operation that only pushes a value. False for any other. */
static bool read_operand(reader_t *reader, uint64_t code, const registers_t *registers,
                         uintptr_t *value)
{
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        *value = code - DW_OP_lit0;
    } else if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
        size_t size = (size_t)1 << (code - DW_OP_const1u) / 2;
        *value = (code - DW_OP_const1u) % 2 == 1 ? (uintptr_t)reader_signed(reader, size)
                                                 : reader_fixed(reader, size);
    } else if (code >= DW_OP_breg0 && registers_know(registers, code - DW_OP_breg0)) {
        *value = registers->values[code - DW_OP_breg0] + (uintptr_t)reader_sleb(reader);
    } else {
        return false;
    }
    return true;
}

bool frame_rules_evaluate(uintptr_t expression, const registers_t *registers, uintptr_t first,
                          uintptr_t *result)
{
    uintptr_t stack[OPERAND_MAX] = {first};
    size_t top = 0;
    reader_t reader = {expression, false};
    uint64_t length = reader_uleb(&reader);
    for (uintptr_t end = reader.at + length; reader.at < end && !reader.failed;) {
        uint64_t code = reader_fixed(&reader, 1);
        if (code == DW_OP_deref)
            reader.failed = !memory_read_stack(&stack[top], stack[top]);
        else if (code == DW_OP_plus_uconst)
            stack[top] += reader_uleb(&reader);
        else if (top + 1 < OPERAND_MAX && read_operand(&reader, code, registers, &stack[top + 1]))
            top++;
        else if (top > 0 && (code == DW_OP_drop || combine(code, &stack[top - 1], stack[top])))
            top--;
        else
            return false;
    }
    *result = stack[top];
    return !reader.failed;
}
