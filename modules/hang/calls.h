/* The two halves of the observer: calls.c has the hooks, and pending.c the events. */
#ifndef HANG_CALLS_H
#define HANG_CALLS_H

#include "threads.h"

#pragma GCC visibility push(hidden)

/* Whether all members of the call's communicator, window or file make it in one order. */
bool call_is_ordered(const strata_signature_t *function);

/* What a call asks for, with no collective counted. */
aim_t call_aim(const strata_signature_t *function, const strata_description_t *description,
               const strata_site_t *site);

void aim_count_send(const aim_t *aim, int times);

/* `status` may be NULL. */
void aim_count_receive(const aim_t *aim, const MPI_Status *status);

unsigned pending_events(const strata_signature_t *function);
void pending_notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                    void *storage);

#pragma GCC visibility pop

#endif
