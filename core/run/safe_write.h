/* Writes that cannot end the job. */
#ifndef CORE_SAFE_WRITE_H
#define CORE_SAFE_WRITE_H

#include <sys/types.h>

/* One write, or pwrite if `offset` is not negative. Past the limit on file sizes it fails with
 * EFBIG and raises no SIGXFSZ. Safe in a signal handler. */
ssize_t safe_write(int fd, const void *bytes, size_t size, off_t offset);

#endif
