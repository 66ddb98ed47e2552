/* What is saved of one fault, for the report to explain it and for `strata reproduce`. */
#ifndef FLOW_DOSSIER_H
#define FLOW_DOSSIER_H

#include "half.h"

#pragma GCC visibility push(hidden)

enum {
    MOST_HOPS = 12
};

/* Why the bad hop is taken for that. */
typedef enum basis {
    BASIS_NONE = 0,
    BASIS_COMPARISON,  /* its target differed from its source */
    BASIS_BOUNDS,      /* it wrote outside the receive type */
    BASIS_GAP,         /* it ends or begins where no movement went on */
    BASIS_PLACE,       /* it took bytes from elsewhere than the sender had put them */
    BASIS_CHANGE,      /* the bytes changed between it and its neighbour */
    BASIS_ELIMINATION, /* all other hops were compared, and this one is the kernel's */
    BASIS_PROGRAM,     /* none is bad: the program wrote to the buffer afterwards */
    BASES,
} basis_t;

typedef struct hop {
    int rank;
    step_t step;
} hop_t;

/* It never changes once it is filed. */
typedef struct dossier {
    struct dossier *older; /* its last version, which a `save` may still be reading */
    uint64_t cause;
    strata_shared_location_t send_site;
    damage_t damage;
    range_t wrong;
    int64_t shift;
    basis_t basis;
    int bad; /* among the hops, or -1 */
    int hop_count;
    hop_t hops[MOST_HOPS]; /* of one wrong byte, from the sender on */
    char *recipe;
} dossier_t;

/* ---- diagnosis.c ---- */

typedef struct evidence {
    const half_t *received;
    const half_t *sent; /* or NULL */
    int sender;
    int64_t bytes;
    range_t wrong;     /* by content; it starts below 0 if the header is wrong */
    int64_t grain;     /* of that range */
    int64_t delivered; /* by the status */
    int64_t shift;     /* by content, or 0 */
    stray_t stray;
    uint64_t exposed; /* the program has had control since the movements before this one */
    bool plain;       /* both buffers are contiguous, which stands in for the sender's half */
} evidence_t;

/* Fills in the damage and the hops. It needs the lock. */
void diagnose(const evidence_t *evidence, dossier_t *dossier);

/* ---- recipe.c ---- */

typedef struct side {
    const char *call;  /* or NULL */
    const char *shape; /* NULL if it is unknown, or there is no data */
    int64_t bytes;
} side_t;

/* The operation, with none of its data. Ranks are the communicator's if it is a collective. */
typedef struct recipe {
    side_t send, receive;
    int sender, receiver, tag;
    const strata_collective_t *collective; /* or NULL */
    const char *op;
} recipe_t;

/* As JSON, for the caller to free; or NULL. */
char *recipe_text(const recipe_t *recipe);

/* ---- dossier.c; all but `save` need the lock ---- */

/* A kind of fault between two places, which is examined only the first time. */
typedef struct file {
    strata_location_t where;
    uint64_t what;
    bool by_program;
    dossier_t *_Atomic dossier;
} file_t;

/* NULL if there are too many. */
file_t *file_for(strata_location_t where, uint64_t what, bool *is_new);

/* Keeps a copy, which takes over the recipe. */
void file_put(file_t *file, const dossier_t *dossier);

/* Reports the finding with the keys that lead to the file, which may be NULL. */
void file_report(const file_t *file, strata_finding_t finding);

/* Puts the spoilt copies that no message explains down to this collective. */
void dossiers_note_collective(uint64_t cause, bool reduces);

void dossiers_save(strata_record_t *record);

#pragma GCC visibility pop

#endif
