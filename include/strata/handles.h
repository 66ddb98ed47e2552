/* The service of the provider `handles`: what the process knows of handles without asking MPI, for
 * which a wrong handle is fatal. Every instance of `operations` feeds it. All is thread-safe. */
#ifndef STRATA_HANDLES_H
#define STRATA_HANDLES_H

#include <strata/module.h>

STRATA_BEGIN_DECLS

typedef struct strata_handles {
    /* The size of a derived datatype that was seen committed and not freed, else -1. It takes any
     * value, and no lock. */
    MPI_Count (*type_size)(MPI_Datatype type);

    void (*type_committed)(MPI_Datatype type, MPI_Count size);
    void (*type_freed)(MPI_Datatype type);
} strata_handles_t;

#define STRATA_HANDLES_SIGNATURE "strata_handles_t 1"

static inline strata_status_t strata_handles_subscribe(strata_instance_t *self,
                                                       const strata_handles_t **service)
{
    return strata_service_subscribe(self, "handles", STRATA_HANDLES_SIGNATURE,
                                    (const void **)service);
}

STRATA_END_DECLS

#endif
