/* Lets a test program use the providers itself, through the module in bridge.c. */
#ifndef PROVIDERS_BRIDGE_H
#define PROVIDERS_BRIDGE_H

#include "check.h"

#include <stdatomic.h>
#include <strata/comm.h>
#include <strata/datatype.h>

/* The bridge's storage in each communicator. */
typedef struct comm_life {
    const char *made_by; /* NULL if that was not seen */
    bool freed;
} comm_life_t;

typedef struct bridge {
    const strata_datatypes_t *types;
    const strata_comms_t *comms;
    size_t comm_key;
    atomic_int comms_alive;

    /* Set by the program. It gets every event, with 64 bytes of storage. */
    void (*notify)(strata_event_t, strata_operation_t *, strata_call_t *, void *);
} bridge_t;

static inline bridge_t *bridge_find(void)
{
    const char *address = getenv("BRIDGE");
    CHECK(address != NULL);
    return (bridge_t *)strtoul(address, NULL, 16);
}

#endif
