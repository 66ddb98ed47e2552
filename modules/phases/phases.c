/* The provider `phases`: counts the calls of MPI_Pcontrol. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/phases.h>

enum {
    LEVEL_OFF = 0,
    LEVEL_ON = 1,
    LEVEL_FLUSH = 2,
};

typedef struct phases_config {
    bool levels;
} phases_config_t;

static const strata_option_t phases_options[] = {
    {.name = "levels",
     .type = STRATA_OPT_FLAG,
     .fallback = "off",
     .help = "Give MPI_Pcontrol's levels the standard's meanings: 0 off, 1 on, 2 flush.",
     .offset = offsetof(phases_config_t, levels)},
    {0},
};

static bool levels;
static _Atomic uint64_t state; /* twice the number, plus one while off: one load reads both */
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static strata_phase_listener_t *listeners;
static size_t listener_count;

static strata_phase_t current(void)
{
    uint64_t now = state;
    return (strata_phase_t){.number = now / 2, .on = now % 2 == 0};
}

static strata_status_t add_listener(strata_phase_listener_t listener)
{
    strata_phase_listener_t *more = realloc(listeners, (listener_count + 1) * sizeof(*more));
    if (more == NULL)
        return STRATA_ERR_NO_MEMORY;
    listeners = more;
    listeners[listener_count++] = listener;
    return STRATA_OK;
}

/* The core calls every module's MPI_Pcontrol itself, so there is nothing to pass on. */
STRATA_API int MPI_Pcontrol(const int level, ...)
{
    pthread_mutex_lock(&changing);
    strata_phase_t phase = current();
    phase.number++;
    if (levels && (level == LEVEL_OFF || level == LEVEL_ON))
        phase.on = level == LEVEL_ON;
    state = 2 * phase.number + !phase.on;
    for (size_t i = 0; i < listener_count; i++)
        listeners[i](phase, level);
    pthread_mutex_unlock(&changing);

    if (levels && level == LEVEL_FLUSH)
        strata_record_flush();
    return MPI_SUCCESS;
}

static strata_status_t phases_open(strata_instance_t *self, const void *config)
{
    static const strata_phases_t service = {current, add_listener};
    levels = ((const phases_config_t *)config)->levels;
    return strata_service_publish(self, "phases", STRATA_PHASES_SIGNATURE, &service);
}

STRATA_MODULE(phases, .summary = "Divide the run into phases, one more at each MPI_Pcontrol.",
              .options = phases_options, .config_size = sizeof(phases_config_t),
              .scope = STRATA_SCOPE_PROCESS, .flags = STRATA_MODULE_PROVIDER, .open = phases_open);
