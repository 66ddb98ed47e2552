/* The module `status`: hands the layers below it statuses with room for their data, as PnMPI's
 * <status.h> lays them out. */
#include "modules/statuses.h"

#include <limits.h>
#include <status.h>
#include <stdalign.h>
#include <stdlib.h>
#include <strata/offers.h>

enum {
    ON_STACK = 2048
};

static int total;   /* bytes in each extension */
static bool in_use; /* so `total` must stay */

/* Unlike PnMPI's, the offsets are aligned for a pointer. */
static int add_storage(int bytes)
{
    const int unit = alignof(void *);
    if (bytes < 0 || bytes > INT_MAX - unit - total || __atomic_load_n(&in_use, __ATOMIC_RELAXED))
        return PNMPI_FAILURE;
    int offset = total;
    total += (bytes + unit - 1) / unit * unit;
    return offset;
}

/* Whatever the library leaves alone stays as the program had it. */
static int run_with(MPI_Status *large, MPI_Status *given, int count, strata_call_t *call,
                    const strata_link_t *next)
{
    memset(large, 0, (size_t)count * (sizeof(MPI_Status) + (size_t)total));
    for (int i = 0; i < count; i++) {
        if (given != NULL)
            large[i] = given[i];
        large[i].MPI_ERROR = PNMPIMOD_STATUS_TAG;
    }
    strata_argument_t *argument = strata_call_argument(call, STRATA_ROLE_STATUS);
    strata_argument_t original = *argument;
    MPI_Status *shown = call->status;
    *argument = (intptr_t)large;
    call->status = shown != NULL ? large : NULL;
    int error = strata_call_proceed(call, next);
    call->status = shown;
    *argument = original;

    for (int i = 0; i < count; i++) {
        if (given != NULL && large[i].MPI_ERROR == PNMPIMOD_STATUS_TAG)
            large[i].MPI_ERROR = given[i].MPI_ERROR;
        if (given != NULL)
            given[i] = large[i];
        /* Or a plain status that later lies here would pass for an enlarged one. */
        *(volatile int *)&large[i].MPI_ERROR = MPI_SUCCESS;
    }
    return error;
}

static int enlarge(strata_call_t *call, const strata_link_t *next)
{
    MPI_Status *given = statuses_of(call);
    int count = statuses_count(call);
    /* A null pointer that does not mean "ignore" is the library's to refuse. */
    bool wrong = *strata_call_argument(call, STRATA_ROLE_STATUS) == 0 && MPI_STATUS_IGNORE != NULL;
    if (count <= 0 || wrong)
        return strata_call_proceed(call, next);

    __atomic_store_n(&in_use, true, __ATOMIC_RELAXED);
    alignas(max_align_t) char small[ON_STACK];
    size_t bytes = (size_t)count * (sizeof(MPI_Status) + (size_t)total);
    void *large = bytes <= sizeof(small) ? small : malloc(bytes);
    if (large == NULL)
        return MPI_ERR_NO_MEM;
    int error = run_with(large, given, count, call, next);
    if (large != small)
        free(large);
    return error;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    strata_kind_t kind = function->kind;
    bool of_messages = kind == STRATA_KIND_RECEIVE || kind == STRATA_KIND_SENDRECV ||
                       kind == STRATA_KIND_PROBE || kind == STRATA_KIND_WAIT;
    return of_messages && function->places[STRATA_ROLE_STATUS] != 0 ? enlarge : NULL;
}

static strata_status_t status_open(strata_instance_t *self, const void *config)
{
    static const PNMPI_Service_descriptor_t service = {"add-storage", "i",
                                                       STRATA_OFFER(add_storage)};
    static const PNMPI_Global_descriptor_t global = {"total-status-extension", 'i', {.i = &total}};
    static const strata_offers_t offers = {PNMPI_MODULE_STATUS, &service, 1, &global, 1};
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    const strata_operations_t *operations = NULL;
    (void)config;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = operations->observe(self, &observer, NULL);
    return status == STRATA_OK ? strata_offers_publish(self, &offers) : status;
}

STRATA_MODULE(status, .summary = "Give PnMPI's modules room beside each status.",
              .needs = "operations", .flags = STRATA_MODULE_PROVIDER, .open = status_open);
