/* A file in memory that can grow, with every access checked. */
#ifndef PNMPI_COMMANDS_BYTES_H
#define PNMPI_COMMANDS_BYTES_H

#include <stdnoreturn.h>
#include <strata/base.h>

typedef struct bytes {
    const char *name; /* for messages */
    unsigned char *data;
    size_t size;
} bytes_t;

/* Says what is wrong with the file, and exits with status 1. So do the others when they fail. */
noreturn void bytes_fail(const char *name, const char *format, ...) STRATA_PRINTF(2, 3);

bytes_t bytes_read(const char *path);

/* Replaces the file in one step, so that a failure leaves the old one whole. */
void bytes_write(const bytes_t *bytes, const char *path);

/* Valid until the next bytes_append. */
void *bytes_at(const bytes_t *bytes, uint64_t offset, uint64_t size);

/* Adds `size` bytes, zeros if `data` is NULL, at a multiple of `alignment`. Returns their offset.
 */
size_t bytes_append(bytes_t *bytes, const void *data, size_t size, size_t alignment);

#endif
