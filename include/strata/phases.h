/* The service of the provider `phases`: a run starts in phase 0, and each MPI_Pcontrol, on any
 * thread and of any level, starts the next. */
#ifndef STRATA_PHASES_H
#define STRATA_PHASES_H

#include <strata/module.h>

STRATA_BEGIN_DECLS

typedef struct strata_phase {
    uint64_t number;
    bool on; /* false from level 0 to level 1, if the option `phases.levels` is on */
} strata_phase_t;

/* Runs inside MPI_Pcontrol, for one call at a time. It must not call MPI_Pcontrol. */
typedef void (*strata_phase_listener_t)(strata_phase_t begun, int level);

typedef struct strata_phases {
    /* Safe on any thread, and in a signal handler. */
    strata_phase_t (*current)(void);

    /* Call it in `open`. */
    strata_status_t (*listen)(strata_phase_listener_t listener);
} strata_phases_t;

#define STRATA_PHASES_SIGNATURE "strata_phases_t 1"

static inline strata_status_t strata_phases_subscribe(strata_instance_t *self,
                                                      const strata_phases_t **service)
{
    return strata_service_subscribe(self, "phases", STRATA_PHASES_SIGNATURE,
                                    (const void **)service);
}

STRATA_END_DECLS

#endif
