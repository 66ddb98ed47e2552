/* Builds the chain, once. */
#ifndef CORE_LINK_H
#define CORE_LINK_H

#include <stdbool.h>

typedef enum link_state {
    LINK_NO_LIBRARY, /* no MPI is loaded, so far */
    LINK_UNDER_WAY,  /* further up this thread's stack */
    LINK_DONE,
} link_state_t;

/* Other threads wait until it is done. A mistake in the configuration ends the process. */
link_state_t link_chain(void);

bool link_is_done(void);

/* Serialises changes to the chain and to loaded binaries. A thread may nest it. Once the chain is
 * linked, its holder must not call dlopen or dlsym: a constructor that calls MPI holds the loader's
 * lock. */
void link_lock(void);
void link_unlock(void);

#endif
