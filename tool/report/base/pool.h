/* The report's strings. Whatever comes from a file passes through here, and comes out as valid
 * UTF-8 with nothing that a terminal would obey. Equal strings get equal pointers. */
#ifndef TOOL_REPORT_BASE_POOL_H
#define TOOL_REPORT_BASE_POOL_H

#include "tool/report/base/map.h"

/* All zero is an empty pool. Its strings live until pool_free. */
typedef struct pool {
    map_t strings;
    map_t things;
} pool_t;

const char *pool_bytes(pool_t *pool, const void *bytes, size_t size);
const char *pool_text(pool_t *pool, const char *text);
STRATA_PRINTF(2, 3) const char *pool_format(pool_t *pool, const char *format, ...);

/* As pool_text, and frees the argument. */
const char *pool_take(pool_t *pool, char *text);

/* The one copy of these bytes, as they are. A structure must have no padding. */
const void *pool_intern(pool_t *pool, const void *bytes, size_t size);

void pool_free(pool_t *pool);

#endif
