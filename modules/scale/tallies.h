/* What the module knows of each call path, beyond the counts that `paths` keeps. */
#ifndef SCALE_TALLIES_H
#define SCALE_TALLIES_H

#include <stdatomic.h>
#include <strata/paths.h>

enum {
    TALLY_DISTANCES = 8
};

enum {
    TALLY_TIMED = 1 << 0,     /* it has come straight after a poll that found nothing */
    TALLY_SCATTERED = 1 << 1, /* its peers are at more distances than are kept */
};

/* Any thread may change it, and it never moves. */
typedef struct tally {
    const strata_state_t *_Atomic state; /* NULL until the first call */
    _Atomic uint64_t bytes;
    _Atomic uint64_t messages; /* calls that have succeeded and had a peer */
    _Atomic uint32_t first;
    _Atomic uint32_t flags;
    _Atomic uint32_t sampled;                    /* calls whose peers have been noted */
    _Atomic uint32_t distances[TALLY_DISTANCES]; /* in world ranks; zeros follow the last */
} tally_t;

/* NULL if memory has run out. */
tally_t *tally_of(const strata_state_t *state);

void tally_note_distance(tally_t *tally, uint32_t distance);
void tallies_save(strata_record_t *record);

#endif
