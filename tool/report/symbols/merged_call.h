/* Notices calls that an optimiser has made of two similar ones, and given the line of one. */
#ifndef TOOL_REPORT_SYMBOLS_MERGED_CALL_H
#define TOOL_REPORT_SYMBOLS_MERGED_CALL_H

#include "tool/report/symbols/binary.h"

/* Another line of the place's file whose call of the MPI function is made at the address, or 0. */
uint32_t merged_call_line(binary_t *binary, uint64_t address, const char *call,
                          const place_t *place);

#endif
