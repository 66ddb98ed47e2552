/* The findings about collectives. */
#ifndef CHECKSUM_COLLECTIVE_REPORT_H
#define CHECKSUM_COLLECTIVE_REPORT_H

#include "collective_plan.h"

/* For MPI_Reduce_local, the plan has only its function, site and reduction. */
void report_element(const plan_t *plan, check_key_t key, const wrong_element_t *wrong);

/* If the block `overlaps` another that the call receives, the program is to blame. */
void report_block(const plan_t *plan, check_key_t key, const block_t *block, const digest_t *sent,
                  const digest_t *actual, bool overlaps);

void report_mismatch(const plan_t *plan);

/* Takes the blame for this collective's results, on any rank, off the library. */
void report_changed_in_flight(check_key_t key);

#endif
