/* Compares the frame's size at the call with that in the first row of the unwinding table which has
 * the same registers saved: clang notes those only when the prologue is complete. */
#include "pushes.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    MOST_ROWS = 64,
    MOST_PUSHED = 256,
};

typedef struct row {
    Dwarf_Addr end;
    Dwarf_Word size; /* 0 if the stack pointer does not give it */
    unsigned saved;
} row_t;

static row_t read_row(Dwarf_CFI *table, Dwarf_Addr pc)
{
    static const int saved_by_callee[] = {3, 6, 12, 13, 14, 15};
    row_t row = {0, 0, 0};
    Dwarf_Frame *frame;
    Dwarf_Op room[3], *ops;
    size_t count;
    if (table == NULL || dwarf_cfi_addrframe(table, pc, &frame) != 0)
        return row;
    dwarf_frame_info(frame, NULL, &row.end, NULL);
    if (dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 && ops->atom == DW_OP_bregx &&
        ops->number == PUSHES_REGISTER)
        row.size = ops->number2;
    for (size_t i = 0; i < sizeof(saved_by_callee) / sizeof(int); i++)
        if (dwarf_frame_register(frame, saved_by_callee[i], room, &ops, &count) == 0 && count > 0)
            row.saved |= 1U << i;
    free(frame);
    return row;
}

int pushes_at(binary_t *binary, Dwarf_Die *function, Dwarf_Addr pc)
{
    if (binary->unwinding == NULL)
        binary->unwinding = dwarf_getcfi_elf(binary->code);
    const row_t call = read_row(binary->unwinding, pc);
    Dwarf_Addr at;
    if (call.size == 0 || dwarf_lowpc(function, &at) != 0)
        return PUSHES_UNKNOWN;
    for (int i = 0; i < MOST_ROWS && at <= pc; i++) {
        row_t row = read_row(binary->unwinding, at);
        if (row.saved == call.saved && row.size > sizeof(void *))
            return call.size - row.size <= MOST_PUSHED ? (int)(call.size - row.size)
                                                       : PUSHES_UNKNOWN;
        if (row.end <= at)
            break;
        at = row.end;
    }
    return PUSHES_UNKNOWN;
}
