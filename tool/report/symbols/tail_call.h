/* Finds the line of an MPI call that was compiled as a jump. Such a call leaves the return address
 * of a call further out, but the debug information lists what each call calls. */
#ifndef TOOL_REPORT_SYMBOLS_TAIL_CALL_H
#define TOOL_REPORT_SYMBOLS_TAIL_CALL_H

#include "tool/report/symbols/binary.h"

/* True if the call instruction at `address` calls another function than `call`, from which jumps
 * lead to `call` at one place only. */
bool tail_call_place(binary_t *binary, uint64_t address, const char *call, pool_t *pool,
                     place_t *place);

#endif
