/* The module `requests`: PnMPI's services, and the copy of a finished request's record into an
 * enlarged status. */
#include "modules/statuses.h"
#include "records.h"

#include <limits.h>
#include <strata/offers.h>

typedef struct options {
    bool check;
} options_t;

static strata_instance_t *instance;
static const options_t *options;
static int initialised; /* the world and the sessions */
static bool started;
static int status_offset = -1;
static const int *status_total;

static int add_storage(int bytes)
{
    const int unit = alignof(void *);
    if (bytes < 0 || bytes > INT_MAX / 2 - data_size || started)
        return PNMPI_FAILURE;
    int offset = data_size;
    data_size += (bytes + unit - 1) / unit * unit;
    return offset;
}

static void reserve_in_statuses(void)
{
    const strata_offers_t *status = strata_offers_find(instance, PNMPI_MODULE_STATUS);
    if (status == NULL)
        return;
    PNMPIMOD_Status_RequestStorage_t add =
        (PNMPIMOD_Status_RequestStorage_t)strata_offers_service(status, "add-storage");
    status_total = status->globals[0].addr.i;
    status_offset = add((int)sizeof(parameters_t) + data_size);
}

static int on_init(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS && __atomic_fetch_add(&initialised, 1, __ATOMIC_RELAXED) == 0 &&
        !started) {
        started = true;
        reserve_in_statuses();
    }
    return error;
}

static int on_finalize(strata_call_t *call, const strata_link_t *next)
{
    if (__atomic_sub_fetch(&initialised, 1, __ATOMIC_RELAXED) == 0 && options->check)
        records_list_leaks();
    return strata_call_proceed(call, next);
}

static int on_create(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    const MPI_Request *request =
        STRATA_ARGUMENT_AS(const MPI_Request *, *strata_call_argument(call, STRATA_ROLE_REQUEST));
    if (error == MPI_SUCCESS && request != NULL && call->operation_count == 1 &&
        record_of(call->operations[0]) == NULL)
        record_begin(call->operations[0], *request);
    return error;
}

/* PnMPI's layout puts it right behind the statuses, where it need not be aligned. */
static char *slot_in(MPI_Status *statuses, int count, ptrdiff_t index)
{
    return (char *)&REQ_FROM_STATUSARRAY(statuses, status_offset, *status_total, count, index);
}

/* The mark is read first, since the library may overwrite it. */
static int on_wait(strata_call_t *call, const strata_link_t *next)
{
    MPI_Status *statuses = statuses_of(call);
    int count = statuses_count(call);
    if (status_offset < 0 || count <= 0 || statuses == NULL ||
        statuses->MPI_ERROR != PNMPIMOD_STATUS_TAG)
        statuses = NULL;
    const parameters_t none = {.type = PNMPIMOD_REQUESTS_NULL, .inreq = MPI_REQUEST_NULL};
    for (int i = 0; statuses != NULL && i < count; i++)
        memcpy(slot_in(statuses, count, i), &none, sizeof(none));
    for (int i = 0; i < call->operation_count; i++) {
        record_t *record = record_of(call->operations[i]);
        if (record != NULL) {
            record->statuses = statuses;
            record->status_count = count;
        }
    }
    return strata_call_proceed(call, next);
}

static void copy_into_status(record_t *record, const MPI_Status *status)
{
    size_t index = ((uintptr_t)status - (uintptr_t)record->statuses) / sizeof(*status);
    if (record->statuses == NULL || index >= (size_t)record->status_count)
        return;
    char *slot = slot_in(record->statuses, record->status_count, (ptrdiff_t)index);
    parameters_t copy = *record_refresh(record);
    copy.data = memcpy(slot + sizeof(copy), record->public.data, (size_t)data_size);
    memcpy(slot, &copy, sizeof(copy));
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    record_t *record = record_of(operation);
    (void)call, (void)storage;
    if (record != NULL && event == STRATA_EVENT_STATUS)
        copy_into_status(record, operation->status);
    else if (record != NULL)
        record_end(record);
}

static unsigned events_for(const strata_signature_t *function)
{
    bool message = function->kind >= STRATA_KIND_SEND && function->kind <= STRATA_KIND_SENDRECV;
    return message && function->mode != STRATA_MODE_BLOCKING
               ? STRATA_EVENT_STATUS | STRATA_EVENT_RELEASED
               : 0;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (function->kind == STRATA_KIND_INIT)
        return on_init;
    if (function->kind == STRATA_KIND_FINALIZE)
        return on_finalize;
    if (function->kind == STRATA_KIND_WAIT)
        return on_wait;
    return events_for(function) != 0 ? on_create : NULL;
}

static strata_status_t requests_open(strata_instance_t *self, const void *config)
{
    static const PNMPI_Service_descriptor_t services[] = {
        {"add-storage", "i", STRATA_OFFER(add_storage)},
        {"map-request", "r", STRATA_OFFER(records_map)}};
    static const PNMPI_Global_descriptor_t global = {"status-offset", 'i', {.i = &status_offset}};
    static const strata_offers_t offers = {PNMPI_MODULE_REQUEST, services, 2, &global, 1};
    static const strata_observer_t observer = {.size = sizeof(observer),
                                               .hook_for = hook_for,
                                               .events_for = events_for,
                                               .notify = notify,
                                               .storage = sizeof(record_t)};
    const strata_operations_t *operations = NULL;
    size_t key = 0;
    instance = self;
    options = config;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = operations->observe(self, &observer, &key);
    records_open(operations, key, options->check);
    return status == STRATA_OK ? strata_offers_publish(self, &offers) : status;
}

static const strata_option_t requests_options[] = {
    {.name = "check",
     .type = STRATA_OPT_FLAG,
     .fallback = "off",
     .help = "At the end, each rank lists the requests that it has neither completed nor freed.",
     .offset = offsetof(options_t, check)},
    {0},
};

STRATA_MODULE(requests, .summary = "Give PnMPI's modules a record and room for each request.",
              .options = requests_options, .config_size = sizeof(options_t), .needs = "operations",
              .flags = STRATA_MODULE_PROVIDER, .open = requests_open);
