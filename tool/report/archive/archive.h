/* Turns the state of an analysis into bytes and back, for `strata merge` and DIR/summary.
 *
 * One function describes a structure for both directions: each call below writes the field that it
 * is given, or reads into it. A state that is read starts as zeros. The bytes may hold anything, so
 * whatever serves as an index or a size is checked with ARCHIVE_BELOW or archive_require. After a
 * failure every field reads as zero, and the state must still be fit to be freed. */
#ifndef TOOL_REPORT_ARCHIVE_ARCHIVE_H
#define TOOL_REPORT_ARCHIVE_ARCHIVE_H

#include "tool/report/base/ranks.h"
#include "tool/report/reader/cursor.h"
#include "tool/report/symbols/symbols.h"

typedef struct archive {
    bool reading;
    uint64_t version; /* of the part that is being read or written */
    symbols_t *symbols;

    unsigned char *bytes; /* written so far */
    size_t size, capacity;
    map_t numbers; /* of the strings and places among them */

    cursor_t rest; /* still to read */
    bool newer;    /* it failed because a later release wrote it */
    const void **texts, **places;
    size_t text_count, place_count;
} archive_t;

archive_t archive_to_write(symbols_t *symbols);

/* The bytes must outlive the archive. Strings and places that are read are those of `symbols`. */
archive_t archive_to_read(symbols_t *symbols, const void *bytes, size_t size);
void archive_free(archive_t *archive);

static inline bool archive_failed(const archive_t *archive)
{
    return archive->rest.failed;
}

/* Makes the reading fail unless `sound`. Returns whether it is still going well. */
bool archive_require(archive_t *archive, bool sound);

/* Each returns the value that it wrote or read. The second reads 0 and fails at `limit` or more. */
uint64_t archive_number(archive_t *archive, uint64_t value);
uint64_t archive_below(archive_t *archive, uint64_t value, uint64_t limit);
int64_t archive_signed(archive_t *archive, int64_t value);

/* For fields of any integer type, bool and enumerations included. */
#define ARCHIVE_NUMBER(archive, field)                                                             \
    ((field) = (__typeof__(field))archive_number((archive), (uint64_t)(field)))
#define ARCHIVE_BELOW(archive, field, limit)                                                       \
    ((field) = (__typeof__(field))archive_below((archive), (uint64_t)(field), (limit)))
#define ARCHIVE_SIGNED(archive, field)                                                             \
    ((field) = (__typeof__(field))archive_signed((archive), (field)))

void archive_double(archive_t *archive, double *value);

/* Bytes as they are: not for structures, whose layout may change. */
void archive_bytes(archive_t *archive, void *bytes, size_t size);

/* A string is read as the pool's, whatever it was. Each of these is stored once. The first two may
 * be NULL; the third never reads NULL. */
void archive_text(archive_t *archive, const char **text);
void archive_place(archive_t *archive, const place_t **place);
void archive_name(archive_t *archive, const char **text);

/* The path and the build ID that are read point into the archive's bytes. */
void archive_object(archive_t *archive, object_t *object);

/* A rank, or RANK_UNKNOWN. */
void archive_rank(archive_t *archive, uint32_t *rank);
void archive_ranks(archive_t *archive, ranks_t *ranks);

/* A number of items that follow, each of at least one byte. */
size_t archive_count(archive_t *archive, size_t count);

/* An array that is read can go on growing with HEAP_PUSH. `context` is passed on. */
typedef void archive_item_t(archive_t *archive, void *item, void *context);
void *archive_array(archive_t *archive, void *items, size_t *count, size_t item_size,
                    archive_item_t *item, void *context);
#define ARCHIVE_ARRAY(archive, items, count, item, context)                                        \
    ((items) = archive_array((archive), (void *)(items), &(count), sizeof(__typeof__(*(items))),   \
                             (item), (context)))

/* A map's values, in their order. Each is read into a temporary of zeros, and `keep` then files it
 * under its key, or frees what it owns. It is called even after a failure, and is NULL if
 * `item` does that too. */
void archive_map(archive_t *archive, map_t *map, size_t value_size, archive_item_t *item,
                 archive_item_t *keep, void *context);

#endif
