/* Guards the buffers of operations that are in flight. */
#ifndef CHECK_FLIGHT_H
#define CHECK_FLIGHT_H

#include "local.h"
#include "region.h"

#pragma GCC visibility push(hidden)

/* The first `watched_bytes` of each send buffer are compared at its completion. */
strata_status_t flights_open(strata_instance_t *self, uint64_t watched_bytes);

/* Before a sound call goes down. If its operation outlasts it, this empties both regions. */
void flight_board(const strata_call_t *call, region_t *read, region_t *written);

/* The buffers are the program's again, though the operation may still have a request. */
void flight_land(const strata_operation_t *operation, const strata_call_t *call, bool compare);

/* Whether it has been reported for sharing bytes with another operation. */
bool flight_is_contested(const strata_operation_t *operation);

#pragma GCC visibility pop

#endif
