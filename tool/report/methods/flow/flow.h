/* The method `flow`: how much was traced, and the way of each message that broke. */
#ifndef TOOL_REPORT_METHODS_FLOW_FLOW_H
#define TOOL_REPORT_METHODS_FLOW_FLOW_H

#include "tool/report/methods/method.h"

/* In the order of the record. */
typedef enum flow_count {
    FLOW_MESSAGES,
    FLOW_VERIFIED,
    FLOW_BROKEN,
    FLOW_MESSAGE_BYTES,
    FLOW_MESSAGE_BYTES_TRACED,
    FLOW_BLOCK_BYTES,
    FLOW_BLOCK_BYTES_TRACED,
    FLOW_OVERFLOWS,
    FLOW_COUNTS,
} flow_count_t;

/* Strings are the pool's, and empty where none applies. */
typedef struct flow_hop {
    uint32_t rank;
    const char *primitive; /* the C library's function that moved the bytes */
    strata_shared_location_t site;
    int64_t offset; /* negative in the header */
    uint64_t bytes;
    const char *damage;
    bool compared; /* its target with its source */
    struct {
        const char *space;
        uint64_t at;
    } from, to;
    const char *function, *library; /* that called it; these come from `site` at the end */
    const place_t *place;
} flow_hop_t;

/* A copy that was spoilt during a collective. */
typedef struct flow_suspect {
    uint64_t cause;
    flow_hop_t hop;
} flow_suspect_t;

typedef struct flow_dossier {
    uint64_t number; /* which its finding has under the key `flow` */
    uint64_t cause;  /* of a collective, else 0 */
    strata_shared_location_t send_site;
    const char *damage, *basis, *recipe;
    uint64_t offset, length;
    int64_t shift;
    flow_hop_t *hops;
    size_t hop_count;
    size_t bad; /* from 1; 0 if no hop is known to be */

    /* From its finding. */
    const place_t *send_place, *receive_place;
} flow_dossier_t;

typedef struct flow_state {
    bool present;
    uint64_t counts[FLOW_COUNTS];
    map_t dossiers;
    map_t suspects;         /* by their cause */
    flow_dossier_t **shown; /* those that stand for a finding */
    size_t shown_count;
    bool reproducible; /* some finding with a dossier blames the library */
} flow_state_t;

extern const method_t method_flow;

/* The dossier of a finding, or NULL. */
const flow_dossier_t *flow_dossier_of(const flow_state_t *state, const finding_t *finding);

/* The dossier's operation, for the caller to release; NULL if it is no JSON object. */
json_t *flow_recipe(const flow_dossier_t *dossier);

/* The other end of a connection that is the bad hop, which may as well be at fault; or NULL. */
const flow_hop_t *flow_other_end(const flow_dossier_t *dossier);

/* The last hop that is known to have moved the right bytes, or NULL. */
const flow_hop_t *flow_last_good_hop(const flow_dossier_t *dossier);

void flow_conclude(void *state, conclusion_t *conclusion);
void flow_text(const void *state, page_t *page);
void flow_json(const void *state, json_t *document, size_t job);
void flow_dot(const void *state, dot_t *dot);

/* ---- words.c ---- */

/* "memcpy in mca_btl_vader_sendi() of mca_btl_vader.so" */
const char *flow_hop_phrase(const flow_hop_t *hop, pool_t *pool);

/* "bytes 4096 to 8191 were lost" */
const char *flow_damage_phrase(const flow_dossier_t *dossier, pool_t *pool);

/* "MPI_Send on rank 0: 600 x MPI_INT", for the side "send" or "receive". */
const char *flow_side_phrase(const json_t *recipe, const char *side, pool_t *pool);

/* "shared memory". `sending` tells the two buffers apart. */
const char *flow_space_phrase(const char *space, bool sending);

/* Why some bytes were judged by content alone, or NULL if none were. */
const char *flow_fallback_reason(const flow_state_t *state);

uint64_t flow_untraced_messages(const flow_state_t *state);

#endif
