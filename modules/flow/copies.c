/* The hooks on memcpy and memmove. Each copy is compared with its source while both are in the
 * cache, since its arguments can be right and its work wrong. */
#include "spoils.h"

#include <strata/record.h>
#include <string.h>
#include <sys/param.h>

#define INLINE static inline __attribute__((always_inline))

enum {
    LARGEST_MERGED = 1024, /* larger blocks are few enough to have a movement each */
    WATCHED = 64,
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

/* `before` is the tail that the target had. */
INLINE void *note(char *to, const char *from, size_t bytes, uint64_t before, primitive_t primitive,
                  const void *site)
{
    if (bytes == 0)
        return to;
    uintptr_t target = (uintptr_t)to, source = (uintptr_t)from;
    bool overlap = target - source < bytes || source - target < bytes;
    uint64_t differs, sum = compare(to, overlap ? to : from, bytes, &differs);
    if (differs == 0 && extend(target, source, bytes, site, sum))
        return to;
    const movement_t movement = {.at = {source, target},
                                 .bytes = bytes,
                                 .site = site,
                                 .sum = sum,
                                 .blocks = 1,
                                 .primitive = (uint8_t)primitive,
                                 .compared = !overlap,
                                 .spoilt = differs != 0};
    own_head = trace_add(&movement) + 1;
    if (strata_unlikely(differs != 0))
        spoils_add(own_head - 1, &movement, from,
                   tail_of(to, bytes) == before && tail_of(from, bytes) != before);
    return to;
}

/* Reading on to the end of a page is safe. */
static size_t room_after(const char *end)
{
    size_t room = -(uintptr_t)end % SMALLEST_PAGE;
    return room < WATCHED ? room : WATCHED;
}

/* Another library's memcpy may write more than it was asked to. That is taken for a fact if the
 * bytes after the target have changed into those after the source. */
static void *hook_foreign_memcpy(void *to, const void *from, size_t bytes)
{
    const char *beyond = (const char *)to + bytes, *source = (const char *)from + bytes;
    size_t more = bytes > 0 ? MIN(room_after(beyond), room_after(source)) : 0;
    char old[WATCHED];
    for (size_t at = 0; at < more; at++)
        old[at] = beyond[at];
    uint64_t before = tail_of(to, bytes);
    next_memcpy(to, from, bytes);
    while (more > 0 && beyond[more - 1] == old[more - 1])
        more--;
    if (more >= sizeof(uint32_t) && memcmp(beyond, source, more) == 0)
        bytes += more;
    return note(to, from, bytes, before, PRIMITIVE_MEMCPY, __builtin_return_address(0));
}

#define COPY_HOOK(name, primitive, parameters, ...)                                                \
    static void *hook_##name parameters                                                            \
    {                                                                                              \
        uint64_t before = tail_of(to, bytes);                                                      \
        next_##name(__VA_ARGS__);                                                                  \
        return note(to, from, bytes, before, primitive, __builtin_return_address(0));              \
    }

#define COPY void *to, const void *from, size_t bytes
COPY_HOOK(memcpy, PRIMITIVE_MEMCPY, (COPY), to, from, bytes)
COPY_HOOK(memmove, PRIMITIVE_MEMMOVE, (COPY), to, from, bytes)
COPY_HOOK(memcpy_chk, PRIMITIVE_MEMCPY, (COPY, size_t room), to, from, bytes, room)
COPY_HOOK(memmove_chk, PRIMITIVE_MEMMOVE, (COPY, size_t room), to, from, bytes, room)

#define HOOK(symbol, name, primitive)                                                              \
    trace_hook(symbol, primitive, (strata_function_t)hook_##name, (strata_function_t *)&next_##name)

void copies_hook(void)
{
    /* Our own memcpy is the one that the MPI's libraries get. */
    if (strata_locate((const void *)memcpy, NULL) == STRATA_OWNER_RUNTIME)
        HOOK("memcpy", memcpy, PRIMITIVE_MEMCPY);
    else
        trace_hook("memcpy", PRIMITIVE_MEMCPY, (strata_function_t)hook_foreign_memcpy,
                   (strata_function_t *)&next_memcpy);
    HOOK("memmove", memmove, PRIMITIVE_MEMMOVE);
    HOOK("__memcpy_chk", memcpy_chk, PRIMITIVE_NONE);
    HOOK("__memmove_chk", memmove_chk, PRIMITIVE_NONE);
}
