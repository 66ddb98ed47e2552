/* What the kernel has for a read, fetched past the C library. If some other library stands in for
 * the function, as socket offloads and I/O tracers do, its work is compared with this. */
#ifndef FLOW_REFERENCE_H
#define FLOW_REFERENCE_H

#include "trace.h"

#include <sys/uio.h>

#pragma GCC visibility push(hidden)

/* All zero is empty. */
typedef struct reference {
    char *bytes; /* `size` of them, and then as many that the target held before */
    size_t size, used;
} reference_t;

/* Both come before the read, and leave the data where it is. */
reference_t reference_of_socket(int descriptor, const struct iovec *pieces, size_t count);
reference_t reference_of_process(pid_t process, const struct iovec *local, size_t locals,
                                 const struct iovec *far, size_t fars);

/* Adds the read's next piece to the trace, and compares it if the reference has all of it. */
void reference_add(reference_t *reference, movement_t *movement);

void reference_free(reference_t *reference);

#pragma GCC visibility pop

#endif
