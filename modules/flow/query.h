/* The sender's half of a collective's block, which is traced only if a receiver asks for it. A rank
 * can answer for its latest collectives, as long as the ring has their movements. All needs the
 * lock. */
#ifndef FLOW_QUERY_H
#define FLOW_QUERY_H

#include "dossier.h"
#include "letter.h"

#pragma GCC visibility push(hidden)

/* For a receiver that has filed what it knows of a wrong block. The answer improves the file. */
letter_t query_ask(const strata_collective_t *collective, const strata_block_t *block,
                   const evidence_t *evidence, file_t *file);
void query_take_answer(const void *bytes);

/* Keeps the send blocks of a collective that has completed. */
void query_remember(const strata_collective_t *collective, uint64_t since, uint64_t until);

/* The first gives an empty letter if the collective has not completed here. The second answers such
 * a query once it has, and gives an empty letter when none is left. */
letter_t query_answer(const void *bytes);
letter_t query_answer_waiting(uint64_t cause);

#pragma GCC visibility pop

#endif
