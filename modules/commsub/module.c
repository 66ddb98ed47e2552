/* The provider `commsub`: the generic part of a tool that is written against <commsub.h>. */
#include "provider.h"

#include <strata/offers.h>

const strata_commsub_tool_t *tool;
const strata_operations_t *operations;
const strata_datatypes_t *types;
STRATA_THREAD_LOCAL bool in_callback;

static const strata_offers_t *type_offers, *request_offers;

static int on_init(strata_call_t *call, const strata_link_t *next)
{
    const int *count = STRATA_ARGUMENT_AS(const int *, call->arguments[0]);
    char **const *words = STRATA_ARGUMENT_AS(char **const *, call->arguments[1]);
    static char *none[] = {NULL};
    bool given = count != NULL && words != NULL;
    CALL_BACK(preinit, given ? *count : 0, given ? *words : none);
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS)
        CALL_BACK(init, given ? *count : 0, given ? *words : none);
    return error;
}

static int on_finalize(strata_call_t *call, const strata_link_t *next)
{
    in_callback = true;
    tool->finalize();
    in_callback = false;
    return strata_call_proceed(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (!(function->traits & STRATA_TRAIT_COLLECTIVE))
        return NULL;
    if (function->kind == STRATA_KIND_INIT)
        return on_init;
    return function->kind == STRATA_KIND_FINALIZE ? on_finalize : NULL;
}

static strata_status_t attach(strata_instance_t *self, const strata_commsub_tool_t *given)
{
    static const strata_observer_t life_observer = {.size = sizeof(life_observer),
                                                    .hook_for = hook_for};
    static strata_offers_t offers;
    if (tool != NULL) {
        strata_fail(self, NULL, "only one commsub tool may stand among adjacent modules");
        strata_hint(self, "remove one, or give each a stack of its own");
        return STRATA_ERR_FAILED;
    }
    tool = given;
    offers.name = tool->name;
#define SERVICE(variable, offers, name)                                                            \
    *tool->variable = (__typeof__(*tool->variable))strata_offers_service(offers, name)
    SERVICE(get, type_offers, "getDatatypeReference");
    SERVICE(del, type_offers, "delDatatypeReference");
    SERVICE(size, type_offers, "getDatatypeSize");
    SERVICE(map, request_offers, "map-request");
#undef SERVICE

    const strata_observer_t *observers[] = {&life_observer, &message_observer, &collective_observer,
                                            NULL};
    strata_status_t status = strata_offers_publish(self, &offers);
    for (size_t i = 0; status == STRATA_OK && observers[i] != NULL; i++)
        status = operations->observe(self, observers[i], NULL);
    return status;
}

static strata_status_t commsub_open(strata_instance_t *self, const void *config)
{
    static const strata_commsub_t service = {attach};
    (void)config;
    type_offers = strata_offers_find(self, PNMPI_MODULE_DATATYPE);
    request_offers = strata_offers_find(self, PNMPI_MODULE_REQUEST);
    strata_status_t status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = strata_datatypes_subscribe(self, &types);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, "commsub", STRATA_COMMSUB_SIGNATURE, &service);
}

STRATA_MODULE(commsub, .summary = "Call the callbacks of a tool on PnMPI's commsub framework.",
              .needs = "datatype comm requests operations", .scope = STRATA_SCOPE_RUN,
              .flags = STRATA_MODULE_PROVIDER, .open = commsub_open);
