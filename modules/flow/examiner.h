/* The callbacks that `checksum` gets; strata/checksum.h has their contracts. */
#ifndef FLOW_EXAMINER_H
#define FLOW_EXAMINER_H

#include <strata/checksum.h>

#pragma GCC visibility push(hidden)

/* ---- message.c ---- */

strata_status_t messages_open(strata_instance_t *self);
bool message_is_misdelivered(const strata_message_t *message);
bool message_received(const strata_message_t *message, const strata_arrival_t *arrival,
                      const strata_verdict_t *verdict);

/* ---- collective.c ---- */

size_t block_note_size(const strata_block_t *block, bool sent);
uint64_t block_note(const strata_block_t *block, bool sent, void *note);
void collective_starting(uint64_t cause);
void collective_completed(const strata_collective_t *collective);
void collective_wrong_block(const strata_collective_t *collective, const strata_finding_t *finding,
                            const strata_block_t *block, strata_note_t sent,
                            strata_note_t received);
void collective_wrong_element(const strata_collective_t *collective,
                              const strata_finding_t *finding, const char *op,
                              const strata_basic_t *basic, size_t elements, size_t element);

#pragma GCC visibility pop

#endif
