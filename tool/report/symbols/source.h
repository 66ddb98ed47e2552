/* Finds the source line of an address. */
#ifndef TOOL_REPORT_SYMBOLS_SOURCE_H
#define TOOL_REPORT_SYMBOLS_SOURCE_H

#include "tool/report/symbols/binary.h"

/* The innermost frame at the address that is not inlined from MPI's or the system's headers, with
 * as much of its function, file and line as is known. */
place_t source_place(binary_t *binary, uint64_t address, pool_t *pool);

typedef struct source_frame {
    place_t place;
    bool is_region;
} source_frame_t;

/* All frames at the address: its function, and then those that are inlined into it. There is at
 * least one. */
size_t source_frames(binary_t *binary, uint64_t address, pool_t *pool,
                     source_frame_t frames[DIE_DEPTH_LIMIT]);

/* Whether the code at the address was compiled with debug information. */
bool source_covers(binary_t *binary, uint64_t address);

#endif
