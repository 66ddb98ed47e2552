/* A module that subscribes to the providers, and leaves their address in the environment. */
#include "bridge.h"

static bridge_t bridge;

static void created(const strata_comm_t *comm, const strata_comm_t *parent, strata_call_t *call,
                    void *storage)
{
    comm_life_t *life = storage;
    CHECK(life == strata_comm_storage(comm, bridge.comm_key) && !life->made_by && !life->freed);
    CHECK(parent != comm);
    life->made_by = call != NULL ? call->function->name : NULL;
    bridge.comms_alive++;
}

static void freed(const strata_comm_t *comm, strata_call_t *call, void *storage)
{
    comm_life_t *life = storage;
    CHECK(comm != NULL && call != NULL && !life->freed);
    life->freed = true;
}

static void released(const strata_comm_t *comm, void *storage)
{
    CHECK(storage == strata_comm_storage(comm, bridge.comm_key));
    bridge.comms_alive--;
}

static unsigned events_for(const strata_signature_t *function)
{
    (void)function;
    return ~0U;
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    if (bridge.notify != NULL)
        bridge.notify(event, operation, call, storage);
}

static strata_status_t bridge_open(strata_instance_t *self, const void *config)
{
    const strata_observer_t observer = {
        .size = sizeof(observer), .events_for = events_for, .notify = notify, .storage = 64};
    const strata_comm_observer_t comm_observer = {sizeof(comm_observer), sizeof(comm_life_t),
                                                  created, freed, released};
    const strata_operations_t *operations = NULL;
    char address[32];
    (void)config;
    CHECK(strata_datatypes_subscribe(self, &bridge.types) == STRATA_OK);
    CHECK(strata_comms_subscribe(self, &bridge.comms) == STRATA_OK);
    CHECK(strata_operations_subscribe(self, &operations) == STRATA_OK);
    CHECK(bridge.comms->observe(self, &comm_observer, &bridge.comm_key) == STRATA_OK);
    snprintf(address, sizeof(address), "%p", (void *)&bridge);
    setenv("BRIDGE", address, 1);
    return operations->observe(self, &observer, NULL);
}

STRATA_MODULE(bridge, .needs = "datatype comm operations", .open = bridge_open);
