/* Makes the system calls itself, and leaves errno as it was. */
#include "reference.h"

#include "spoils.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LARGEST = 64 << 20
};

static reference_t with_room_for(const struct iovec *pieces, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size = MIN(size + MIN(pieces[i].iov_len, LARGEST), LARGEST);
    char *bytes = malloc(2 * size + 1);
    return (reference_t){bytes, bytes != NULL ? size : 0, 0};
}

static reference_t finish(reference_t reference, long fetched, const struct iovec *pieces)
{
    reference.size = fetched > 0 ? (size_t)fetched : 0;
    for (size_t done = 0, bytes; done < reference.size; done += bytes, pieces++) {
        bytes = MIN(pieces->iov_len, reference.size - done);
        if (bytes > 0)
            memcpy(reference.bytes + reference.size + done, pieces->iov_base, bytes);
    }
    return reference;
}

reference_t reference_of_socket(int descriptor, const struct iovec *pieces, size_t count)
{
    int error = errno;
    reference_t reference = with_room_for(pieces, count);
    long fetched = syscall(SYS_recvfrom, descriptor, reference.bytes, reference.size,
                           MSG_PEEK | MSG_DONTWAIT, NULL, NULL);
    errno = error;
    return finish(reference, fetched, pieces);
}

reference_t reference_of_process(pid_t process, const struct iovec *local, size_t locals,
                                 const struct iovec *far, size_t fars)
{
    int error = errno;
    reference_t reference = with_room_for(local, locals);
    long fetched = syscall(SYS_process_vm_readv, process,
                           &(struct iovec){reference.bytes, reference.size}, 1UL, far, fars, 0UL);
    errno = error;
    return finish(reference, fetched, local);
}

void reference_add(reference_t *reference, movement_t *movement)
{
    const char *to = (const char *)movement->at[END_TO];
    size_t bytes = movement->bytes, at = reference->used, tail = MIN(bytes, sizeof(uint64_t));
    reference->used += bytes;
    movement->compared = reference->used <= reference->size;
    movement->spoilt = movement->compared && memcmp(to, reference->bytes + at, bytes) != 0;
    uint64_t number = trace_add(movement);
    if (!movement->spoilt)
        return;
    const char *right = reference->bytes + at, *old = right + reference->size;
    spoils_add(number, movement, to, right,
               memcmp(to + bytes - tail, old + bytes - tail, tail) == 0 &&
                   memcmp(to + bytes - tail, right + bytes - tail, tail) != 0);
}

void reference_free(reference_t *reference)
{
    int error = errno;
    free(reference->bytes);
    errno = error;
}
