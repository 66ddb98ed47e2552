/* The hooks on what the kernel moves: cross-memory attach, and TCP. A place in a connection is the
 * number of bytes that went before it, which both ends can count. */
#include "deferral.h"
#include "reference.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    DESCRIPTORS = 1 << 16
};

/* A library gives a connection to one thread at a time, or its own bytes would mix. */
typedef struct connection {
    uint64_t passed[2]; /* bytes read and written, by the end_t at which the connection is */
    uint16_t own_port, far_port; /* 0 until it is known to be one */
} connection_t;

static connection_t connections[DESCRIPTORS];

static uint16_t port_of(int descriptor, bool far)
{
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } name = {.six = {0}};
    socklen_t size = sizeof(name);
    if ((far ? getpeername(descriptor, &name.any, &size)
             : getsockname(descriptor, &name.any, &size)) != 0)
        return 0;
    return name.any.sa_family == AF_INET    ? name.four.sin_port
           : name.any.sa_family == AF_INET6 ? name.six.sin6_port
                                            : 0;
}

static connection_t *connection_of(int descriptor)
{
    if (descriptor < 0 || descriptor >= DESCRIPTORS)
        return NULL;
    connection_t *connection = &connections[descriptor];
    if (connection->own_port == 0) {
        int error = errno;
        connection->far_port = port_of(descriptor, true);
        connection->own_port = connection->far_port != 0 ? port_of(descriptor, false) : 0;
        errno = error;
    }
    return connection->own_port != 0 ? connection : NULL;
}

static void add(movement_t movement, const void *local, uint64_t far, size_t bytes,
                reference_t *reference)
{
    bool reads = is_local(&movement, END_TO);
    movement.at[END_FROM] = reads ? far : (uintptr_t)local;
    movement.at[END_TO] = reads ? (uintptr_t)local : far;
    movement.bytes = bytes;
    movement.blocks = 1;
    if (movement.deferred) {
        deferral_add(&movement, reference->bytes + reference->used, 0);
        reference->used += bytes;
        return;
    }
    movement.sum = reads ? copies_sum(local, bytes) : 0;
    if (bytes > 0)
        reference_add(reference, &movement);
}

static bool is_in_stream(int flags)
{
    return !(flags & (MSG_PEEK | MSG_OOB | MSG_TRUNC | MSG_ERRQUEUE));
}

static reference_t before_socket(int descriptor, const struct iovec *pieces, size_t count,
                                 int flags, primitive_t primitive)
{
    if (primitive >= PRIMITIVE_VM_WRITEV || !primitive_is_replaced(primitive) ||
        !is_in_stream(flags) || connection_of(descriptor) == NULL)
        return (reference_t){0};
    return reference_of_socket(descriptor, pieces, count);
}

static void note_socket(ssize_t done, int descriptor, const struct iovec *pieces, size_t count,
                        int flags, primitive_t primitive, const void *site, reference_t *reference)
{
    connection_t *connection = is_in_stream(flags) ? connection_of(descriptor) : NULL;
    if (connection == NULL)
        return;
    movement_t movement = {.site = site, .primitive = (uint8_t)primitive};
    bool reads = is_local(&movement, END_TO);
    uint64_t own = connection->own_port, far = connection->far_port;
    uint64_t *passed = &connection->passed[reads ? END_FROM : END_TO];
    movement.space = space_of(SPACE_SOCKET, reads ? far << 16 | own : own << 16 | far);
    for (size_t i = 0, left = (size_t)done; i < count && left > 0; i++) {
        size_t bytes = MIN(left, pieces[i].iov_len);
        add(movement, pieces[i].iov_base, *passed, bytes, reference);
        *passed += bytes;
        left -= bytes;
    }
}

typedef struct pieces {
    const struct iovec *next, *end;
    size_t used; /* of the next */
} pieces_t;

static const char *advance(pieces_t *pieces, size_t bytes)
{
    const char *start = (const char *)pieces->next->iov_base + pieces->used;
    pieces->used += bytes;
    if (pieces->used == pieces->next->iov_len)
        *pieces = (pieces_t){pieces->next + 1, pieces->end, 0};
    return start;
}

static void note_attached(ssize_t done, movement_t movement, pieces_t local, pieces_t far,
                          reference_t *reference)
{
    for (ssize_t left = done; left > 0 && local.next < local.end && far.next < far.end;) {
        size_t bytes = MIN(local.next->iov_len - local.used, far.next->iov_len - far.used);
        bytes = MIN(bytes, (size_t)left);
        const char *here = advance(&local, bytes);
        add(movement, here, (uintptr_t)advance(&far, bytes), bytes, reference);
        left -= (ssize_t)bytes;
    }
}

static movement_t attached(pid_t process, primitive_t primitive, const void *site)
{
    return (movement_t){.space = space_of(SPACE_MEMORY, (uint64_t)process),
                        .site = site,
                        .primitive = (uint8_t)primitive};
}

#define ONE &(struct iovec){(void *)data, bytes}, 1

#define SOCKET_HOOK(name, primitive, parameters, arguments, ...)                                   \
    static ssize_t(*next_##name) parameters;                                                       \
    static ssize_t hook_##name parameters                                                          \
    {                                                                                              \
        trace_settle();                                                                            \
        reference_t reference = before_socket(fd, __VA_ARGS__, PRIMITIVE_##primitive);             \
        ssize_t done = next_##name arguments;                                                      \
        if (done > 0)                                                                              \
            note_socket(done, fd, __VA_ARGS__, PRIMITIVE_##primitive, __builtin_return_address(0), \
                        &reference);                                                               \
        reference_free(&reference);                                                                \
        return done;                                                                               \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
SOCKET_HOOK(read, READ, (int fd, void *data, size_t bytes), (fd, data, bytes), ONE, 0)
SOCKET_HOOK(write, WRITE, (int fd, const void *data, size_t bytes), (fd, data, bytes), ONE, 0)
SOCKET_HOOK(recv, RECV, (int fd, void *data, size_t bytes, int flags), (fd, data, bytes, flags),
            ONE, flags)
SOCKET_HOOK(send, SEND, (int fd, const void *data, size_t bytes, int flags),
            (fd, data, bytes, flags), ONE, flags)
SOCKET_HOOK(recvfrom, RECVFROM,
            (int fd, void *data, size_t bytes, int flags, void *name, socklen_t *size),
            (fd, data, bytes, flags, name, size), ONE, flags)
SOCKET_HOOK(sendto, SENDTO,
            (int fd, const void *data, size_t bytes, int flags, const void *name, socklen_t size),
            (fd, data, bytes, flags, name, size), ONE, flags)
SOCKET_HOOK(readv, READV, (int fd, const struct iovec *pieces, int count), (fd, pieces, count),
            pieces, (size_t)count, 0)
SOCKET_HOOK(writev, WRITEV, (int fd, const struct iovec *pieces, int count), (fd, pieces, count),
            pieces, (size_t)count, 0)
SOCKET_HOOK(recvmsg, RECVMSG, (int fd, struct msghdr *message, int flags), (fd, message, flags),
            message->msg_iov, message->msg_iovlen, flags)
SOCKET_HOOK(sendmsg, SENDMSG, (int fd, const struct msghdr *message, int flags),
            (fd, message, flags), message->msg_iov, message->msg_iovlen, flags)
/* NOLINTEND(bugprone-macro-parentheses) */

#define ATTACH                                                                                     \
    pid_t process, const struct iovec *local, unsigned long locals, const struct iovec *far,       \
        unsigned long fars, unsigned long flags
#define PIECES                                                                                     \
    (pieces_t){local, local + locals, 0}, (pieces_t)                                               \
    {                                                                                              \
        far, far + fars, 0                                                                         \
    }

static __typeof__(process_vm_readv) *next_process_vm_readv, *next_process_vm_writev;

static __attribute__((noinline)) ssize_t call_vm_readv(ATTACH, const void *site)
{
    reference_t reference = {0};
    if (primitive_is_replaced(PRIMITIVE_VM_READV))
        reference = reference_of_process(process, local, locals, far, fars);
    ssize_t done = next_process_vm_readv(process, local, locals, far, fars, flags);
    note_attached(done, attached(process, PRIMITIVE_VM_READV, site), PIECES, &reference);
    reference_free(&reference);
    return done;
}

/* False unless the kernel has given us all that the call asks for. */
static STRATA_COLD bool prepare_jump(ATTACH, const void *site)
{
    size_t asked = 0;
    for (size_t i = 0; i < locals; i++)
        asked += local[i].iov_len;
    reference_t reference = reference_of_process(process, local, locals, far, fars);
    movement_t movement = attached(process, PRIMITIVE_VM_READV, site);
    movement.deferred = true;
    bool whole = flags == 0 && reference.size == asked;
    if (whole)
        note_attached((ssize_t)asked, movement, PIECES, &reference);
    reference_free(&reference);
    return whole;
}

static ssize_t hook_process_vm_readv(ATTACH)
{
    const void *site = __builtin_return_address(0);
    trace_settle();
    if (primitive_is_jumped_to(PRIMITIVE_VM_READV) &&
        prepare_jump(process, local, locals, far, fars, flags, site))
        return next_process_vm_readv(process, local, locals, far, fars, flags);
    return call_vm_readv(process, local, locals, far, fars, flags, site);
}

static ssize_t hook_process_vm_writev(ATTACH)
{
    trace_settle();
    ssize_t done = next_process_vm_writev(process, local, locals, far, fars, flags);
    note_attached(done, attached(process, PRIMITIVE_VM_WRITEV, __builtin_return_address(0)), PIECES,
                  &(reference_t){0});
    return done;
}

static int (*next_close)(int descriptor);

static int hook_close(int descriptor)
{
    if (descriptor >= 0 && descriptor < DESCRIPTORS && connections[descriptor].own_port != 0)
        connections[descriptor] = (connection_t){0};
    return next_close(descriptor);
}

#define HOOK(name, primitive)                                                                      \
    trace_hook(#name, PRIMITIVE_##primitive, (strata_function_t)hook_##name,                       \
               (strata_function_t *)&next_##name)

void transfers_hook(void)
{
    HOOK(close, NONE);
    HOOK(read, READ);
    HOOK(write, WRITE);
    HOOK(recv, RECV);
    HOOK(send, SEND);
    HOOK(recvfrom, RECVFROM);
    HOOK(sendto, SENDTO);
    HOOK(readv, READV);
    HOOK(writev, WRITEV);
    HOOK(recvmsg, RECVMSG);
    HOOK(sendmsg, SENDMSG);
    HOOK(process_vm_readv, VM_READV);
    HOOK(process_vm_writev, VM_WRITEV);
}
