/* Feeds the datatype walker's runs to libxxhash. */
#include "hash.h"

#include "checksum.h"

#define XXH_STATIC_LINKING_ONLY /* for a state on the stack */
#include <xxhash.h>

enum {
    CHUNK = 8192, /* stays in the first-level cache between the gather and the hash */
    RUNS = 32,
};

/* These pick SSE2, AVX2 or AVX-512 at run time. A libxxhash for another processor, or one built
 * without them, has only the plain functions, which give the same values. */
extern __typeof__(XXH3_64bits) XXH3_64bits_dispatch __attribute__((weak));
extern __typeof__(XXH3_64bits_update) XXH3_64bits_update_dispatch __attribute__((weak));

static __typeof__(XXH3_64bits) *at_once = XXH3_64bits;
static __typeof__(XXH3_64bits_update) *update = XXH3_64bits_update;

#ifdef __x86_64__
/* libxxhash 0.8 may return with the vector registers' upper halves in use. On some processors all
 * of the program's SSE code then runs at half its speed or less, until they are cleared. */
__attribute__((target("avx"))) static XXH64_hash_t at_once_cleanly(const void *bytes, size_t size)
{
    XXH64_hash_t hash = XXH3_64bits_dispatch(bytes, size);
    __builtin_ia32_vzeroupper();
    return hash;
}

__attribute__((target("avx"))) static XXH_errorcode update_cleanly(XXH3_state_t *state,
                                                                   const void *bytes, size_t size)
{
    XXH_errorcode error = XXH3_64bits_update_dispatch(state, bytes, size);
    __builtin_ia32_vzeroupper();
    return error;
}
#endif

void hash_open(void)
{
    if (XXH3_64bits_dispatch == NULL || XXH3_64bits_update_dispatch == NULL)
        return;
    at_once = XXH3_64bits_dispatch;
    update = XXH3_64bits_update_dispatch;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) {
        at_once = at_once_cleanly;
        update = update_cleanly;
    }
#endif
    /* The first long input makes the choice, which is not safe among threads. */
    static const char long_input[1024];
    at_once(long_input, sizeof(long_input));
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return at_once(bytes, size);
}

static void begin(XXH3_state_t *state)
{
    XXH3_INITSTATE(state);
    XXH3_64bits_reset(state);
}

uint64_t hash_walk_raw(strata_walk_t walk)
{
    char *start;
    if (walk.offset >= walk.end)
        return at_once("", 0);
    if (strata_type_span(walk.type, walk.buffer, walk.end <= walk.type->size ? 1 : 2, &start))
        return at_once(start + walk.offset, (size_t)(walk.end - walk.offset));

    _Alignas(64) char chunk[CHUNK];
    walk.typed = false;
    MPI_Count bytes = checksum.datatypes->pack(&walk, chunk, CHUNK);
    if (walk.offset >= walk.end)
        return at_once(chunk, (size_t)bytes);
    XXH3_state_t state;
    begin(&state);
    for (; bytes > 0; bytes = checksum.datatypes->pack(&walk, chunk, CHUNK))
        update(&state, chunk, (size_t)bytes);
    return XXH3_64bits_digest(&state);
}

static void add_piece(XXH3_state_t *state, const char *piece, size_t bytes,
                      const strata_basic_t *basic)
{
    static const char zeros[32];
    size_t whole = (size_t)basic->size / (basic->kind == STRATA_CLASS_COMPLEX ? 2 : 1);
    size_t significant = (size_t)basic->significant;
    if (significant == 0 || significant >= whole) {
        update(state, piece, bytes);
        return;
    }
    for (size_t at = 0; at < bytes; at += whole) {
        size_t number = bytes - at < whole ? bytes - at : whole;
        size_t value = number < significant ? number : significant;
        update(state, piece + at, value);
        update(state, zeros, number - value);
    }
}

uint64_t hash_walk(strata_walk_t walk)
{
    if (walk.offset >= walk.end || !walk.type->padded)
        return hash_walk_raw(walk);
    XXH3_state_t state;
    strata_run_t runs[RUNS];
    begin(&state);
    walk.typed = true;
    for (size_t count; (count = checksum.datatypes->next(&walk, runs, RUNS)) > 0;)
        for (const strata_run_t *run = runs; run < runs + count; run++)
            for (MPI_Count block = 0; block < run->blocks; block++)
                add_piece(&state, run->address + block * run->stride, (size_t)run->bytes,
                          run->basic);
    return XXH3_64bits_digest(&state);
}
