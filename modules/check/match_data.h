/* A collective call while its terms are being read. */
#ifndef CHECK_MATCH_DATA_H
#define CHECK_MATCH_DATA_H

#include "match_terms.h"

#pragma GCC visibility push(hidden)

/* One side of a call. */
typedef struct flank {
    const strata_buffer_t *buffer;
    bool has_counts, has_types; /* by the function, whatever was passed */
} flank_t;

typedef struct reading {
    place_t place;
    const strata_comm_t *comm;
    const strata_description_t *description;
    flank_t send, receive;
    bool root, member; /* on an intercommunicator, a rank may be neither */
    intent_t *intent;
} reading_t;

static inline void terms_state(terms_t *terms, aspect_t aspect)
{
    terms->stated |= (uint16_t)(1U << aspect);
}

/* After the root, for a call that moves data. */
void terms_read_data(const reading_t *reading);

#pragma GCC visibility pop

#endif
