/* The service of the provider `callsites`: where in the application the current call was made. */
#ifndef STRATA_CALLSITES_H
#define STRATA_CALLSITES_H

#include <strata/module.h>

STRATA_BEGIN_DECLS

/* There is one for each return address, and it lives until exit. */
typedef struct strata_site {
    const void *address;        /* NULL if the thread has no frame of the application's */
    strata_location_t location; /* of the call, ready for a record */
    uint32_t number;            /* small and unique in the process; 0 if `address` is NULL */
} strata_site_t;

typedef struct strata_callsites {
    /* The innermost frame of the application that leads to this thread's current MPI call; never
     * NULL. Ask before calling down. If the site's address equals strata_caller.address, every call
     * with that address has this site, so the caller may remember it. */
    const strata_site_t *(*current)(void);

    /* The site of any return address, or NULL if that is in MPI, a tool or a runtime. */
    const strata_site_t *(*at)(const void *address);

    /* Like backtrace(3), and by libunwind where that is installed. Not for signal handlers. */
    int (*backtrace)(void **frames, int capacity);
} strata_callsites_t;

#define STRATA_CALLSITES_SIGNATURE "strata_callsites_t 1"

static inline strata_status_t strata_callsites_subscribe(strata_instance_t *self,
                                                         const strata_callsites_t **service)
{
    return strata_service_subscribe(self, "callsites", STRATA_CALLSITES_SIGNATURE,
                                    (const void **)service);
}

STRATA_END_DECLS

#endif
