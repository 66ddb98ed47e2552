/* The hooks on memcpy and memmove. Each copy is compared with its source while both are in the
 * cache, since its arguments can be right and its work wrong. */
#include "copies.h"

#include "deferral.h"
#include "spoils.h"

#include <dlfcn.h>
#include <strata/record.h>
#include <string.h>
#include <sys/param.h>

#define INLINE static inline __attribute__((always_inline))

enum {
    LARGEST_MERGED = 1024, /* larger blocks are few enough to have a movement each */
    SMALLEST_PAGE = 4096,
};

typedef uint64_t pair_t __attribute__((vector_size(16), aligned(1), may_alias));
typedef void *(*copier_t)(void *to, const void *from, size_t bytes);
typedef void *(*guarded_copier_t)(void *to, const void *from, size_t bytes, size_t room);

static copier_t next_memcpy, next_memmove;
static guarded_copier_t next_memcpy_chk, next_memmove_chk;
static STRATA_THREAD_LOCAL uint64_t own_head; /* the number after that of this thread's latest */

INLINE uint64_t word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
    return word;
}

/* The last word, or all of something shorter. */
INLINE uint64_t tail_of(const char *bytes, size_t size)
{
    if (size >= sizeof(uint64_t))
        return word_at(bytes + size - sizeof(uint64_t));
    uint64_t word = 0;
    for (size_t at = 0; at < size; at++)
        word = word << 8 | (unsigned char)bytes[at];
    return word;
}

/* Returns the sum of the target's words. `*differs` is 0 if the two are equal. */
INLINE uint64_t compare(const char *to, const char *from, size_t size, uint64_t *differs)
{
    uint64_t sum = tail_of(to, size), apart = sum ^ tail_of(from, size);
    size_t at = 0;
    if (size > 4 * sizeof(pair_t)) {
        pair_t sums = {0}, aparts = {0};
        for (; at + 4 * sizeof(pair_t) < size; at += 4 * sizeof(pair_t)) {
            const pair_t *a = (const pair_t *)(to + at), *b = (const pair_t *)(from + at);
            sums += (a[0] + a[1]) + (a[2] + a[3]);
            aparts |= ((a[0] ^ b[0]) | (a[1] ^ b[1])) | ((a[2] ^ b[2]) | (a[3] ^ b[3]));
        }
        sum += sums[0] + sums[1];
        apart |= aparts[0] | aparts[1];
    }
    for (; at + sizeof(uint64_t) < size; at += sizeof(uint64_t)) {
        sum += word_at(to + at);
        apart |= word_at(to + at) ^ word_at(from + at);
    }
    *differs = apart;
    return sum;
}

uint64_t copies_sum(const void *bytes, size_t size)
{
    uint64_t differs;
    return compare(bytes, bytes, size, &differs);
}

/* Makes the copy one more block of this thread's latest movement, if it keeps that one's pace. */
INLINE bool extend(uintptr_t to, uintptr_t from, size_t bytes, const void *site, uint64_t sum)
{
    if (bytes > LARGEST_MERGED ||
        own_head != atomic_load_explicit(&trace.head, memory_order_relaxed) ||
        own_head <= atomic_load_explicit(&trace.fence, memory_order_relaxed))
        return false;
    movement_t *last = &trace.ring[(own_head - 1) & (trace.capacity - 1)];
    if (last->site != site || last->bytes != bytes || last->blocks == UINT16_MAX || last->spoilt)
        return false;
    uint64_t from_step = from - last->at[END_FROM], to_step = to - last->at[END_TO];
    if (last->blocks == 1) {
        if ((from_step < to_step ? from_step : to_step) != bytes ||
            (from_step | to_step) > UINT32_MAX)
            return false;
        last->stride[END_FROM] = (uint32_t)from_step;
        last->stride[END_TO] = (uint32_t)to_step;
    } else if (from_step != (uint64_t)last->blocks * last->stride[END_FROM] ||
               to_step != (uint64_t)last->blocks * last->stride[END_TO]) {
        return false;
    }
    last->sum += sum;
    __atomic_store_n(&last->blocks, last->blocks + 1, __ATOMIC_RELEASE);
    return true;
}

/* `right` is what the target should hold, if the movement is `compared`. */
INLINE void add(movement_t movement, const char *held, const char *right, uint64_t before)
{
    size_t bytes = movement.bytes;
    uint64_t differs;
    movement.sum = compare(held, movement.compared ? right : held, bytes, &differs);
    if (differs == 0 && movement.primitive < PRIMITIVE_VM_READV &&
        extend(movement.at[END_TO], movement.at[END_FROM], bytes, movement.site, movement.sum))
        return;
    movement.spoilt = differs != 0;
    own_head = trace_add(&movement) + 1;
    if (strata_unlikely(differs != 0))
        spoils_add(own_head - 1, &movement, held, right,
                   tail_of(held, bytes) == before && tail_of(right, bytes) != before);
}

void copies_add(const movement_t *movement, const char *held, const char *right, uint64_t before)
{
    add(*movement, held, right, before);
}

INLINE movement_t movement_of(const char *to, const char *from, size_t bytes, primitive_t primitive,
                              const void *site)
{
    uintptr_t target = (uintptr_t)to, source = (uintptr_t)from;
    return (movement_t){.at = {source, target},
                        .bytes = bytes,
                        .site = site,
                        .blocks = 1,
                        .primitive = (uint8_t)primitive,
                        .compared = target - source >= bytes && source - target >= bytes};
}

uint64_t copies_tail(const char *bytes, size_t size)
{
    return tail_of(bytes, size);
}

__attribute__((no_sanitize("address"))) void copies_peek(char *to, const char *from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at++)
        to[at] = ((const volatile char *)from)[at];
}

size_t copies_overrun(const char *beyond, const char *old, const char *source, size_t watched)
{
    while (watched > 0 && beyond[watched - 1] == old[watched - 1])
        watched--;
    return watched >= sizeof(uint32_t) && memcmp(beyond, source, watched) == 0 ? watched : 0;
}

/* Reading on to the end of a page is safe. */
static size_t room_after(const char *end)
{
    size_t room = -(uintptr_t)end % SMALLEST_PAGE;
    return room < WATCHED ? room : WATCHED;
}

static size_t watched_after(const char *to, const char *from, size_t bytes)
{
    return bytes > 0 ? MIN(room_after(to + bytes), room_after(from + bytes)) : 0;
}

/* The two ways into another library's function. */
static STRATA_COLD void *call_foreign(char *to, const char *from, size_t bytes,
                                      primitive_t primitive, const void *site)
{
    size_t watched = watched_after(to, from, bytes);
    char old[WATCHED], beyond[WATCHED], source[WATCHED];
    copies_peek(old, to + bytes, watched);
    copies_peek(source, from + bytes, watched);
    uint64_t before = tail_of(to, bytes);
    (primitive == PRIMITIVE_MEMCPY ? next_memcpy : next_memmove)(to, from, bytes);
    copies_peek(beyond, to + bytes, watched);
    bytes += copies_overrun(beyond, old, source, watched);
    if (bytes > 0)
        add(movement_of(to, from, bytes, primitive, site), to, from, before);
    return to;
}

static STRATA_COLD void prepare_jump(const char *to, const char *from, size_t bytes,
                                     primitive_t primitive, const void *site)
{
    movement_t movement = movement_of(to, from, bytes, primitive, site);
    movement.deferred = true;
    deferral_add(&movement, from, watched_after(to, from, bytes));
}

#define CALLER __builtin_return_address(0)
#define COPY void *to, const void *from, size_t bytes

#define COPY_HOOK(name, primitive, parameters, ...)                                                \
    static void *hook_##name parameters                                                            \
    {                                                                                              \
        trace_settle();                                                                            \
        uint64_t before = tail_of(to, bytes);                                                      \
        next_##name(__VA_ARGS__);                                                                  \
        if (bytes > 0)                                                                             \
            add(movement_of(to, from, bytes, primitive, CALLER), to, from, before);                \
        return to;                                                                                 \
    }

/* No variable here may have its address taken, or the jump would become a call. */
#define FOREIGN_HOOK(name, primitive)                                                              \
    static void *hook_foreign_##name(COPY)                                                         \
    {                                                                                              \
        trace_settle();                                                                            \
        if (!primitive_is_jumped_to(primitive))                                                    \
            return call_foreign(to, from, bytes, primitive, CALLER);                               \
        prepare_jump(to, from, bytes, primitive, CALLER);                                          \
        return next_##name(to, from, bytes);                                                       \
    }

COPY_HOOK(memcpy, PRIMITIVE_MEMCPY, (COPY), to, from, bytes)
COPY_HOOK(memmove, PRIMITIVE_MEMMOVE, (COPY), to, from, bytes)
COPY_HOOK(memcpy_chk, PRIMITIVE_MEMCPY, (COPY, size_t room), to, from, bytes, room)
COPY_HOOK(memmove_chk, PRIMITIVE_MEMMOVE, (COPY, size_t room), to, from, bytes, room)
FOREIGN_HOOK(memcpy, PRIMITIVE_MEMCPY)
FOREIGN_HOOK(memmove, PRIMITIVE_MEMMOVE)

#define HOOK(symbol, name, primitive, hook)                                                        \
    trace_hook(symbol, primitive, (strata_function_t)(hook), (strata_function_t *)&next_##name)

static bool is_foreign(const char *symbol)
{
    return strata_locate(dlsym(RTLD_DEFAULT, symbol), NULL) != STRATA_OWNER_RUNTIME;
}

void copies_hook(void)
{
    HOOK("memcpy", memcpy, PRIMITIVE_MEMCPY,
         is_foreign("memcpy") ? hook_foreign_memcpy : hook_memcpy);
    HOOK("memmove", memmove, PRIMITIVE_MEMMOVE,
         is_foreign("memmove") ? hook_foreign_memmove : hook_memmove);
    HOOK("__memcpy_chk", memcpy_chk, PRIMITIVE_NONE, hook_memcpy_chk);
    HOOK("__memmove_chk", memmove_chk, PRIMITIVE_NONE, hook_memmove_chk);
}
