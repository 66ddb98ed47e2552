/* The latest movements of bytes that the MPI's libraries have made, in a ring. It takes no lock,
 * since they copy on any thread and in signal handlers. */
#ifndef FLOW_TRACE_H
#define FLOW_TRACE_H

#include <stdatomic.h>
#include <strata/base.h>

#pragma GCC visibility push(hidden)

typedef enum primitive {
    PRIMITIVE_NONE = 0,
    PRIMITIVE_MEMCPY,
    PRIMITIVE_MEMMOVE,
    PRIMITIVE_VM_READV, /* from here on the source is not this process's memory */
    PRIMITIVE_READ,
    PRIMITIVE_READV,
    PRIMITIVE_RECV,
    PRIMITIVE_RECVFROM,
    PRIMITIVE_RECVMSG,
    PRIMITIVE_VM_WRITEV, /* from here on it is, and the target is not */
    PRIMITIVE_WRITE,
    PRIMITIVE_WRITEV,
    PRIMITIVE_SEND,
    PRIMITIVE_SENDTO,
    PRIMITIVE_SENDMSG,
    PRIMITIVES,
} primitive_t;

/* Where bytes lie, in terms that two processes agree on. The lowest bits of a space are its kind.
 */
enum {
    SPACE_BUFFER = 0, /* the message itself; a place in it is an offset */
    SPACE_MEMORY,     /* of one process */
    SPACE_SHARED,     /* a file or segment that processes map */
    SPACE_SOCKET,     /* one direction of a connection */
    SPACE_KINDS,
};

static inline uint64_t space_of(unsigned kind, uint64_t name)
{
    return name * SPACE_KINDS + kind;
}

typedef enum end {
    END_FROM,
    END_TO,
} end_t;

/* `blocks` copies of `bytes` each. If there are several, one of the strides equals `bytes`. */
typedef struct movement {
    uint64_t at[2]; /* by end_t */
    uint64_t space; /* of the end that is not in this process's memory */
    uint64_t bytes;
    const void *site;
    uint64_t sum; /* of what the target held afterwards, if that is in this process */
    uint32_t stride[2];
    uint32_t stamp; /* its number plus one, once it is whole */
    uint16_t blocks;
    uint8_t primitive;
    bool compared : 1; /* the target with the source, afterwards */
    bool spoilt : 1;   /* and they differed */
    bool deferred : 1; /* other code ran before that, and may have changed the target */
} movement_t;

static inline bool is_local(const movement_t *movement, end_t end)
{
    return movement->primitive < PRIMITIVE_VM_READV ||
           (movement->primitive >= PRIMITIVE_VM_WRITEV) == (end == END_FROM);
}

typedef struct trace {
    movement_t *ring;
    uint64_t capacity;      /* a power of two, or 0 */
    _Atomic uint64_t head;  /* the number of the next movement */
    _Atomic uint64_t fence; /* those before it take no more blocks */
    bool defers;            /* see deferral.h */
} trace_t;

extern trace_t trace;

/* Makes the ring and sets the hooks. With no room for a movement, nothing is traced. */
strata_status_t trace_open(uint64_t bytes);
void copies_hook(void);
void transfers_hook(void);

/* For those two. A function that cannot be hooked leaves its movements unseen. */
void trace_hook(const char *symbol, primitive_t primitive, strata_function_t replacement,
                strata_function_t *original);

const char *primitive_name(unsigned primitive);

/* Whether some other library stands in for the C library's function. */
bool primitive_is_replaced(unsigned primitive);

/* Whether the hook leaves that library's function its true caller; see deferral.h. */
bool primitive_is_jumped_to(unsigned primitive);

/* Both put this thread's deferred movements into the ring. The second is for a mark. */
void deferral_settle(void);
void trace_catch_up(void);

static inline void trace_settle(void)
{
    if (strata_unlikely(trace.defers))
        deferral_settle();
}

/* Returns its number. */
uint64_t trace_add(const movement_t *movement);

/* All later movements have this number or a higher one. */
static inline uint64_t trace_mark(void)
{
    if (strata_unlikely(trace.defers))
        trace_catch_up();
    uint64_t head = atomic_load_explicit(&trace.head, memory_order_relaxed);
    atomic_store_explicit(&trace.fence, head, memory_order_relaxed);
    return head;
}

/* False if it has been overwritten, or is just being written. */
static inline bool trace_read(uint64_t number, movement_t *movement)
{
    const movement_t *slot = &trace.ring[number & (trace.capacity - 1)];
    if (__atomic_load_n(&slot->stamp, __ATOMIC_ACQUIRE) != (uint32_t)(number + 1))
        return false;
    uint16_t blocks = __atomic_load_n(&slot->blocks, __ATOMIC_ACQUIRE);
    *movement = *slot;
    movement->blocks = blocks;
    atomic_thread_fence(memory_order_acquire);
    return __atomic_load_n(&slot->stamp, __ATOMIC_RELAXED) == (uint32_t)(number + 1);
}

/* As a movement's `sum`, of one block. */
uint64_t copies_sum(const void *bytes, size_t size);

#pragma GCC visibility pop

#endif
