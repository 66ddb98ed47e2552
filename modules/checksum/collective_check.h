/* The check of one collective, which runs beside it and may end after it.
 *
 * When the collective starts, each rank sends the accord of its arguments up the group's tree, with
 * its digests or its operand. The tops exchange their totals and send the verdict down, with the
 * data that each part of the tree needs. Digests for one rank alone go to it directly. When the
 * collective completes, the rank takes digests or a copy of its result, and compares once all is
 * there. Parcels are passed on whenever the rank is in some collective. All is thread-safe. */
#ifndef CHECKSUM_COLLECTIVE_CHECK_H
#define CHECKSUM_COLLECTIVE_CHECK_H

#include "collective_plan.h"

typedef struct check check_t;

void checks_open(strata_instance_t *self);

/* Counts the call among its communicator's, and sets the key of its plan, which may be NULL. False
 * if there can be no checks now. */
bool checks_enrol(group_t *group, plan_t *plan);

/* Before the library is called. It waits for nothing. NULL if the check cannot be made. */
check_t *check_start(plan_t *plan);

/* After the library has started it. */
void check_started(check_t *check);

/* The last time that the program's buffers are read. It waits for nothing. */
void check_complete(check_t *check, bool succeeded);

/* For a collective that has failed on this rank, and so may have left messages in the library. */
void checks_note_failure(const plan_t *plan);

/* After a blocking collective. If it has synchronised the ranks, they all stay for the verdicts so
 * far. Otherwise only a rank that is far ahead stays. Neither wait is without limit. */
void checks_settle(group_t *group, bool synchronized);

/* `mail`, `poll` and `reply` of the service. */
void checks_mail(int world_rank, const void *bytes, size_t size);
void checks_poll(void);
void checks_reply(int world_rank, const void *bytes, size_t size);

/* Before MPI_Abort: gives the open checks a moment to end. */
void checks_hurry(void);

/* Ends all checks. Every rank of the world calls it. */
void checks_finish(void);

#endif
