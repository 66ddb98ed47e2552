/* The module `inject`: its options and its hook. It has no `save`, so no analysis can read what it
 * did. */
#include "inject.h"

#include <errno.h>
#include <stdatomic.h>
#include <strata/chain.h>
#include <strata/paths.h>

#define OPTION(option, member, kind, value, text, ...)                                             \
    {                                                                                              \
        .name = (option), .type = STRATA_OPT_##kind, .fallback = (value), .help = (text),          \
        .offset = offsetof(inject_config_t, member), __VA_ARGS__                                   \
    }

static const strata_option_t inject_options[] = {
    OPTION("fault", fault, CHOICE, "none", "What to do.", .choices = FAULT_NAMES),
    OPTION("rank", rank, STRING, "seeded",
           "The world rank that gets the fault, 'seeded' or 'all'."),
    OPTION("call", calls, WORDS, "", "Only calls of these MPI functions count."),
    OPTION("site", site, STRING, "any", "Only calls at this site count, such as app+0x12f4."),
    OPTION("phase", phase, STRING, "any", "Only calls in this phase count."),
    OPTION("occurrence", occurrence, COUNT, "1",
           "Which of the calls that count gets the fault first; 0 lets the seed choose."),
    OPTION("among", among, COUNT, "100", "The seed chooses among so many first calls."),
    OPTION("times", times, COUNT, "1", "How many calls get the fault; 0 for no limit."),
    OPTION("every", every, COUNT, "1", "The step from one such call to the next."),
    OPTION("where", after, CHOICE, "before", "Whether the fault comes before the call or after it.",
           .choices = "before after"),
    OPTION("seed", seed, COUNT, "1", "Chooses the rank, the occurrence and the bit."),
    OPTION("duration", duration, DURATION, "1s",
           "Of a delay, or of a thread's work; a thread with 0 works until exit."),
    OPTION("busy", busy, FLAG, "on", "A delay or a loop computes; otherwise it sleeps."),
    OPTION("threads", threads, COUNT, "1", "How many threads 'cpu' and 'memory' start."),
    OPTION("size", size, SIZE, "128M", "The memory that each thread of 'memory' sweeps."),
    OPTION("truth", truth, STRING, "", "A file to which to add what was done, in place of stderr."),
    OPTION("list", list, FLAG, "off", "Inject nothing, and list at exit the calls that count."),
    {0},
};

inject_t inject;
static _Thread_local spot_t latest;
static atomic_bool reached;

/* Only the first time is told, as telling takes time too. */
static void tell(spot_t spot, spot_t previous, uint64_t occurrence)
{
    if (!atomic_exchange(&reached, true))
        truth_tell(spot, previous, occurrence);
}

static void burden(void)
{
    int error = errno;
    if (inject.config->fault == FAULT_DELAY)
        burden_delay();
    else if (inject.config->fault == FAULT_LOOP)
        burden_loop();
    else if (inject.config->fault == FAULT_CPU || inject.config->fault == FAULT_MEMORY)
        burden_threads();
    errno = error;
}

static int strike_before(strata_call_t *call, const strata_link_t *next, uint64_t occurrence)
{
    switch (inject.config->fault) {
    case FAULT_DROP:
        return message_drop(call, next);
    case FAULT_REPEAT:
        return message_repeat(call, next);
    case FAULT_FLIP:
        return message_flip_sent(call, next, occurrence);
    default:
        burden();
        return strata_call_proceed(call, next);
    }
}

static int watch(strata_call_t *call, const strata_link_t *next)
{
    const inject_config_t *config = inject.config;
    if (strata_caller.function != call->function->id || !(config->list || choice_takes_rank()))
        return strata_call_proceed(call, next);
    spot_t previous = latest, spot = {call->function, inject.callsites->current()};
    latest = spot;
    bool counts = choice_takes_call(call, spot);
    if (counts && config->list)
        truth_note(spot);
    uint64_t occurrence = counts && !config->list ? choice_count() : 0;
    if (occurrence == 0)
        return strata_call_proceed(call, next);
    if (!config->after) {
        tell(spot, previous, occurrence);
        return strike_before(call, next, occurrence);
    }
    int error = strata_call_proceed(call, next);
    tell(spot, previous, occurrence);
    if (config->fault == FAULT_FLIP && error == MPI_SUCCESS)
        message_flip_received(call, occurrence);
    burden();
    return error;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    return strata_communicates(function) ? watch : NULL;
}

static strata_status_t join_providers(strata_instance_t *self)
{
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    strata_status_t status = strata_callsites_subscribe(self, &inject.callsites);
    if (status == STRATA_OK)
        status = strata_phases_subscribe(self, &inject.phases);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &inject.operations);
    return status == STRATA_OK ? inject.operations->observe(self, &observer, NULL) : status;
}

static strata_status_t inject_open(strata_instance_t *self, const void *options)
{
    const inject_config_t *config = options;
    inject.self = self;
    inject.config = config;
    if (config->after && (config->fault == FAULT_DROP || config->fault == FAULT_REPEAT))
        return strata_fail(self, "where", "a message cannot be dropped or repeated after its call");
    strata_status_t status = choice_open();
    if (status == STRATA_OK)
        status = truth_open();
    if (status == STRATA_OK)
        status = join_providers(self);
    return status == STRATA_OK ? message_open() : status;
}

static void inject_close(void)
{
    if (inject.config->list)
        truth_list();
    else if (!reached && inject.config->fault != FAULT_NONE && choice_takes_rank())
        strata_warn(inject.self, "nothing was injected: the chosen call did not occur");
}

STRATA_MODULE(inject, .summary = "Put a fault into the program, for tests and demonstrations.",
              .options = inject_options, .config_size = sizeof(inject_config_t),
              .needs = "callsites phases operations", .flags = STRATA_MODULE_APART, .order = -10,
              .open = inject_open, .close = inject_close);
