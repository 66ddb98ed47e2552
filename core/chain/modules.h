/* Takes the layers that have a descriptor through their lives. */
#ifndef CORE_MODULES_H
#define CORE_MODULES_H

#include "core/chain/chain.h"

/* Opens providers before their users. A failure ends the process. */
void modules_open(void);

void modules_start(void);

/* Does nothing the second time, or in a forked child. */
void modules_close(void);

/* Whether one of them has anything to leave in a run directory. */
bool modules_need_records(void);

/* How far a provider is from a layer that needs it; the nearest serves. */
size_t modules_distance(const layer_t *user, const layer_t *provider);

#endif
