/* The modules pb_*: PnMPI's piggyback services, as a rider of the provider `piggyback`. */
#include "modules/statuses.h"

#include <pb_mod.h>
#include <stdlib.h>
#include <strata/offers.h>
#include <strata/piggyback.h>

#ifndef PB_NAME
#define PB_NAME pb_datatype1
#endif

enum {
    LATE_ROOM = 64,
    LIMIT = 1 << 20,
};

static strata_instance_t *instance;
static const strata_piggyback_t *piggyback;
static void (*listener)(const char *data);
static char *outgoing; /* and as many zeros after it */
static int room;
static bool sized, started;
static int offset = -1;
static const int *total;

/* The enlarged statuses of this thread's latest call that had any, else NULL. */
static STRATA_THREAD_LOCAL MPI_Status *enlarged;
static STRATA_THREAD_LOCAL int enlarged_count;

static int set_size(int bytes)
{
    if (bytes < 0 || bytes > (started ? room : LIMIT))
        return MPI_ERR_INTERN;
    if (started)
        return MPI_SUCCESS;
    char *fresh = calloc(2, (size_t)bytes + 1);
    if (fresh == NULL)
        return MPI_ERR_NO_MEM;
    free(outgoing);
    outgoing = fresh;
    room = bytes;
    sized = true;
    return MPI_SUCCESS;
}

static int set_data(int bytes, const char *data)
{
    if (bytes < 0 || bytes > room)
        return MPI_ERR_INTERN;
    if (bytes > 0)
        memcpy(outgoing, data, (size_t)bytes);
    return MPI_SUCCESS;
}

static int set_listener(void (*function)(const char *data))
{
    listener = function;
    return MPI_SUCCESS;
}

static void sending(const strata_message_t *message, void *field)
{
    (void)message;
    memcpy(field, outgoing, (size_t)room);
}

static void received(const strata_message_t *message, const strata_arrival_t *arrival)
{
    (void)message;
    if (arrival->delivery == STRATA_DELIVERY_DAMAGED)
        strata_warn(instance,
                    "a message came with a damaged header; its extra data reads as zeros");
    const char *data = arrival->field != NULL ? arrival->field : outgoing + room;
    size_t index = ((uintptr_t)arrival->status - (uintptr_t)enlarged) / sizeof(MPI_Status);
    if (enlarged != NULL && index < (size_t)enlarged_count)
        memcpy(&STATUS_STORAGE_ARRAY(enlarged, offset, *total, char, enlarged_count, index), data,
               (size_t)room);
    if (listener != NULL && arrival->delivery != STRATA_DELIVERY_FAILED)
        listener(data);
}

/* The mark is read first, since the library may overwrite it. */
static int note_statuses(strata_call_t *call, const strata_link_t *next)
{
    MPI_Status *statuses = statuses_of(call);
    enlarged_count = statuses_count(call);
    bool marked = offset >= 0 && enlarged_count > 0 && statuses != NULL && !call->status_ignored &&
                  statuses->MPI_ERROR == PNMPIMOD_STATUS_TAG;
    enlarged = marked ? statuses : NULL;
    return strata_call_proceed(call, next);
}

static int on_init(strata_call_t *call, const strata_link_t *next)
{
    if (started)
        return strata_call_proceed(call, next);
    if (!sized && set_size(LATE_ROOM) != MPI_SUCCESS)
        return MPI_ERR_NO_MEM;
    started = true;
    const strata_rider_t rider = {.size = sizeof(rider),
                                  .name = "pb",
                                  .bytes = (size_t)room,
                                  .sending = sending,
                                  .received = received};
    if (piggyback->ride(&rider) != STRATA_OK)
        return MPI_ERR_NO_MEM;
    const strata_offers_t *status = strata_offers_find(instance, PNMPI_MODULE_STATUS);
    if (status != NULL) {
        total = status->globals[0].addr.i;
        offset =
            ((PNMPIMOD_Status_RequestStorage_t)strata_offers_service(status, "add-storage"))(room);
    }
    return strata_call_proceed(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    strata_kind_t kind = function->kind;
    if (kind == STRATA_KIND_INIT)
        return on_init;
    bool receives =
        kind == STRATA_KIND_RECEIVE || kind == STRATA_KIND_SENDRECV || kind == STRATA_KIND_WAIT;
    return receives && function->places[STRATA_ROLE_STATUS] != 0 ? note_statuses : NULL;
}

static strata_status_t pb_open(strata_instance_t *self, const void *config)
{
    static const PNMPI_Service_descriptor_t services[] = {
        {"piggyback-size", "i", STRATA_OFFER(set_size)},
        {"piggyback", "ip", STRATA_OFFER(set_data)},
        {"piggyback-listen", "p", STRATA_OFFER(set_listener)}};
    static const PNMPI_Global_descriptor_t global = {"piggyback-offset", 'i', {.i = &offset}};
    static const strata_offers_t offers = {PNMPI_MODULE_PB, services, 3, &global, 1};
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    const strata_operations_t *operations = NULL;
    (void)config;
    instance = self;
    strata_status_t status = strata_piggyback_subscribe(self, &piggyback);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = operations->observe(self, &observer, NULL);
    return status == STRATA_OK ? strata_offers_publish(self, &offers) : status;
}

#define NAMED_MODULE(name, ...) STRATA_MODULE(name, __VA_ARGS__)

NAMED_MODULE(PB_NAME, .summary = "PnMPI's services that add a module's data to each message.",
             .needs = "operations piggyback", .flags = STRATA_MODULE_PROVIDER, .order = 80,
             .open = pb_open);
