/* The data in parcels: taken from the program's buffers, combined on its way, and compared. */
#ifndef CHECKSUM_COLLECTIVE_EVIDENCE_H
#define CHECKSUM_COLLECTIVE_EVIDENCE_H

#include "collective_plan.h"

/* The most parcels that are ever combined: the tops' and a rank's own, and its children's. */
enum {
    MOST_INPUTS = 2 * FAN + 1
};

typedef struct inputs {
    parcel_t *items[MOST_INPUTS];
    int count;
} inputs_t;

/* A digest for each block that is not empty, or the packed elements of a reduction. They read the
 * program's buffers, and return NULL without memory. */
parcel_t *evidence_sent(const plan_t *plan);
parcel_t *evidence_received(const plan_t *plan);

/* A hash of all that the send buffer holds now. */
uint64_t evidence_fingerprint(const plan_t *plan);

/* Whether the send buffer still holds what `sent` was made of. */
bool evidence_unchanged(const plan_t *plan, const parcel_t *sent);

/* A new parcel with the inputs' digests, or with a slice of their reduction. It has no data if the
 * inputs do not fit the plan, or there is no memory for it. NULL if there is none at all. */
parcel_t *evidence_combine(const plan_t *plan, const inputs_t *inputs, slice_t slice);

/* Compares what was received with the inputs and a list of more, and reports the first difference.
 * False if the evidence is not complete. */
bool evidence_judge(const plan_t *plan, check_key_t key, inputs_t *inputs, parcel_t *more,
                    const parcel_t *received);

#endif
