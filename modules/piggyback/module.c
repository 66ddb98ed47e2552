/* The provider `piggyback`: its options, its service, and which part takes which function. */
#include "channel.h"
#include "delivery.h"
#include "orphans.h"

static const strata_option_t piggyback_options[] = {
    {.name = "copy",
     .type = STRATA_OPT_SIZE,
     .fallback = "4K",
     .help = "Copy contiguous buffers up to this size behind the header; join larger ones to it by "
             "a datatype.",
     .offset = offsetof(piggyback_config_t, copy)},
    {.name = "twins",
     .type = STRATA_OPT_COUNT,
     .fallback = "256",
     .help = "Communicators that may have a private twin at one time.",
     .offset = offsetof(piggyback_config_t, twins)},
    {.name = "patience",
     .type = STRATA_OPT_DURATION,
     .fallback = "15s",
     .help = "How long MPI_Init waits for a rank to show that it runs the same modules.",
     .offset = offsetof(piggyback_config_t, patience)},
    {.name = "roll-call",
     .type = STRATA_OPT_CHOICE,
     .fallback = "names",
     .help = "Ranks show that through the launcher's name service, or by messages.",
     .offset = offsetof(piggyback_config_t, roll_call),
     .choices = "names messages"},
    {.name = "raise-limits",
     .type = STRATA_OPT_FLAG,
     .fallback = "on",
     .help =
         "Raise Open MPI's eager limits by the header's size, so that it buffers the same sends.",
     .offset = offsetof(piggyback_config_t, raise_limits)},
    {0},
};

provider_t provider = {.trial = MPI_COMM_NULL};
library_t library;

static int finalize_hook(strata_call_t *call, const strata_link_t *next)
{
    channels_finalize();
    orphans_finalize();
    posts_finalize();
    parcels_finalize();
    int error = strata_call_proceed(call, next);
    orphans_deliver_last();
    provider.trial = MPI_COMM_NULL;
    return error;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (strcmp(function->name, "MPI_Finalize") == 0)
        return finalize_hook;
    strata_call_hook_t hook = partitioned_hook_for(function);
    if (hook == NULL)
        hook = message_hook_for(function);
    if (hook == NULL)
        hook = buffered_hook_for(function);
    if (hook == NULL)
        hook = eager_hook_for(function);
    return hook != NULL ? hook : orphans_hook_for(function);
}

static strata_status_t find_quiet_calls(strata_instance_t *self)
{
    QUIET_CALLS(QUERY_FIND)
    return STRATA_OK;
}

static strata_status_t join_providers(strata_instance_t *self)
{
    static const strata_observer_t observer = {.size = sizeof(observer),
                                               .hook_for = hook_for,
                                               .events_for = delivery_events_for,
                                               .notify = delivery_notify,
                                               .storage = sizeof(cargo_t),
                                               .innermost = true};
    strata_status_t status = strata_operations_subscribe(self, &provider.operations);
    if (status == STRATA_OK)
        status = strata_datatypes_subscribe(self, &provider.datatypes);
    if (status == STRATA_OK)
        status = strata_comms_subscribe(self, &provider.comms);
    if (status == STRATA_OK)
        status = provider.comms->observe(self, &channel_observer, &provider.channel_key);
    if (status == STRATA_OK)
        status = provider.operations->observe(self, &observer, &provider.cargo_key);
    return status;
}

static strata_status_t piggyback_open(strata_instance_t *self, const void *config)
{
    static const strata_piggyback_t service = {header_add_rider, channel_twin, post_ticket,
                                               post_send,        post_fetch,   post_discard,
                                               header_place};
    provider.self = self;
    provider.config = *(const piggyback_config_t *)config;
    if (provider.config.copy > COPY_LIMIT)
        return strata_fail(self, "copy", "the limit is 1G");
    orphans_open();
    strata_status_t status = find_quiet_calls(self);
    if (status == STRATA_OK)
        status = join_providers(self);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, "piggyback", STRATA_PIGGYBACK_SIGNATURE, &service);
}

STRATA_MODULE(piggyback, .summary = "Carry modules' data on messages, unseen by the program.",
              .options = piggyback_options, .config_size = sizeof(piggyback_config_t),
              .needs = "operations datatype comm", .scope = STRATA_SCOPE_RUN,
              .flags = STRATA_MODULE_PROVIDER | STRATA_MODULE_ON_WIRE, .order = 90,
              .open = piggyback_open);
