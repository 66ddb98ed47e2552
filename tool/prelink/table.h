/* Describes the chain to the core inside the program. */
#ifndef PRELINK_TABLE_WRITER_H
#define PRELINK_TABLE_WRITER_H

#include "tool/prelink/names.h"

/* Writes the table and the detours as C, and returns the compiled object. The layers must have been
 * written. */
const char *table_write(const prelink_t *link);

/* Whether a layer may write records, and so the program needs zlib. */
bool table_needs_zlib(const prelink_t *link);

#endif
