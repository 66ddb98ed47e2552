/* What happens when a message with a header is complete. */
#ifndef PIGGYBACK_DELIVERY_H
#define PIGGYBACK_DELIVERY_H

#include "parcel.h"

#pragma GCC visibility push(hidden)

/* Takes the header out of a status's count, through the fields that each family's ABI fixes. */
static inline void status_remove_header(MPI_Status *status)
{
    MPI_Count bytes = strata_status_bytes(status) - (MPI_Count)layout.size;
    if (bytes < 0)
        return;
#ifdef OPEN_MPI
    status->_ucount = (size_t)bytes;
#else
    status->count_lo = (int)(uint32_t)bytes;
    status->count_hi_and_cancelled = (int)(bytes >> 32 << 1) | (status->count_hi_and_cancelled & 1);
#endif
}

/* Whether a receive that ended with this error has a status: it has if it was truncated. */
bool delivery_despite(int error);

/* Brings a receive's data to the program's buffer. `status` has lost the header, or is NULL. */
strata_arrival_t delivery_unload(const parcel_t *parcel, bool failed, MPI_Status *status);

/* The same, and tells the riders. */
void delivery_complete(const parcel_t *parcel, bool failed, MPI_Status *status,
                       const strata_call_t *call);

/* For `operations`: follows the messages that have requests. */
unsigned delivery_events_for(const strata_signature_t *function);
void delivery_notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                     void *storage);

/* partitioned.c's part in that. */
void partitioned_notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                        cargo_t *cargo);

#pragma GCC visibility pop

#endif
