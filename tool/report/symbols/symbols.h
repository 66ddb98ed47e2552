/* Turns recorded addresses into functions, files and lines. */
#ifndef TOOL_REPORT_SYMBOLS_SYMBOLS_H
#define TOOL_REPORT_SYMBOLS_SYMBOLS_H

#include "tool/report/base/pool.h"

/* A binary, as a process recorded it. Neither the path nor the build ID ends in a NUL. */
typedef struct object {
    const char *path;
    size_t path_size;
    const unsigned char *build_id;
    size_t build_id_size;
    uint64_t size;
    uint64_t modified;
    bool application;
    struct known_binary *known; /* NULL at first; saves a look-up for each further address */
} object_t;

/* A place in the code. Addresses of one function, file and line get the same pointer. */
typedef struct place {
    const char *function; /* or NULL */
    const char *file;     /* NULL unless the line is known */
    const char *object;   /* NULL if it is */
    uint64_t offset;
    uint32_t line;
    uint32_t application; /* 0 in code of MPI, a tool, a runtime or a system header */

    /* These do not tell places apart. They are of the latest build that has the place. */
    const char *source; /* where the compiler found the file, by uri_encode(); or NULL */
    uint64_t built;     /* the binary's time in seconds, or 0 */
    uint64_t build;     /* differs between builds; or 0 */
} place_t;

typedef struct symbols symbols_t;

/* `folders` are searched for moved binaries and for debug files. They must outlive the result. */
symbols_t *symbols_create(pool_t *pool, const char *const *folders, size_t folder_count);
void symbols_free(symbols_t *symbols);

/* `call` is the pool's: the MPI function called at the address, or "". */
const place_t *symbols_place(symbols_t *symbols, object_t *object, uint64_t offset,
                             const char *call);

typedef struct inlined {
    const place_t *place;
    bool is_region; /* the body of an OpenMP region or task */
} inlined_t;

/* The function at an address and those inlined into it, outermost first, whether the application's
 * or not; then the one that jumped to `call`, if any. A NULL place ends the list. */
const inlined_t *symbols_frames(symbols_t *symbols, object_t *object, uint64_t offset,
                                const char *call);

/* The symbol at an address as it is spelt, or NULL. This reads no debug information. */
const char *symbols_symbol(symbols_t *symbols, object_t *object, uint64_t offset);

/* The one pointer for a place that comes from no address. Its strings must be the pool's. */
const place_t *symbols_intern(symbols_t *symbols, place_t place);

pool_t *symbols_pool(const symbols_t *symbols);

/* Sentences that say why some of the application's binaries gave no lines, and what to do;
 * before them, those on the `places` whose lines are in doubt. The caller frees the array. */
const char **symbols_notes(const symbols_t *symbols, const place_t *const *places,
                           size_t place_count, size_t *count);

/* An order that does not depend on the order of reading. Either place may be NULL. */
int place_compare(const place_t *a, const place_t *b);

#endif
