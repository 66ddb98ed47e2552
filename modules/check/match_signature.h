/* Type signatures in constant space. None of it needs the lock. */
#ifndef CHECK_MATCH_SIGNATURE_H
#define CHECK_MATCH_SIGNATURE_H

#include "match.h"

#pragma GCC visibility push(hidden)

enum {
    SKETCH_RUNS = 4,
    DIGEST_TEXT = 192,
};

/* Of so many bytes of data, a number that is kept beside it. It has no padding. */
typedef struct digest {
    uint32_t exact; /* of the basic types in order */
    uint32_t shape; /* of their classes and sizes alone */

    /* For people: the first runs of one item of a type that has several basic types. */
    uint16_t counts[SKETCH_RUNS];
    uint8_t codes[SKETCH_RUNS];
    uint32_t flags;
} digest_t;

/* From good to bad. */
typedef enum likeness {
    LIKENESS_SAME,    /* or MPI_PACKED, which stands for anything */
    LIKENESS_RENAMED, /* other types, which have the same representation here */
    LIKENESS_RAW,     /* MPI_BYTE against other types */
    LIKENESS_NONE,
} likeness_t;

/* Of the first bytes of any number of items. `type` may be NULL if there are none. */
digest_t digest_of(const strata_type_t *type, MPI_Count bytes);

/* For two digests of equally many bytes. */
likeness_t digest_compare(const digest_t *a, const digest_t *b);

/* Such as "3 x {MPI_INT, 2 x MPI_DOUBLE}". Returns `text`. */
const char *digest_text(const digest_t *digest, MPI_Count bytes, char text[DIGEST_TEXT]);

/* What a message about such a pair ends with; it may be empty. */
const char *likeness_remark(likeness_t likeness);

static inline strata_severity_t likeness_severity(likeness_t likeness)
{
    return likeness == LIKENESS_NONE ? STRATA_ERROR : STRATA_WARNING;
}

#pragma GCC visibility pop

#endif
