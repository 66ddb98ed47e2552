/* Memory for the checks: small pieces are reused, and all is counted. Thread-safe. */
#ifndef CHECKSUM_COLLECTIVE_POOL_H
#define CHECKSUM_COLLECTIVE_POOL_H

#include <stddef.h>

/* Aligned for any type, and not cleared. NULL without memory. */
void *pool_take(size_t bytes);
void pool_give(void *memory);

/* Taken, and not given back. */
size_t pool_bytes(void);

#endif
