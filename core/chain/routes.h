/* Fills in the tables through which the program's calls enter the chain. */
#ifndef CORE_ROUTES_H
#define CORE_ROUTES_H

#include "core/entry/function.h"

typedef enum routes_mode {
    ROUTES_DIRECT,  /* each call goes straight to its first wrapper, if the core need not see it */
    ROUTES_TRAPPED, /* every call is trapped first */
} routes_mode_t;

/* Lets the gates lead to the library, so that bindings may be adopted before the chain is whole. */
void routes_prepare(void);

void routes_publish(routes_mode_t mode);

#endif
