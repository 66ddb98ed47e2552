/* The core's messages, each printed once for a whole job. */
#ifndef CORE_MESSAGE_H
#define CORE_MESSAGE_H

#include "core/chain/chain.h"

#include <stdnoreturn.h>

/* Ends the process over a mistake that the user must mend. */
noreturn void message_fatal(const config_error_t *error);

/* The same, for a problem with a layer, or with none. */
noreturn void message_stop(const layer_t *layer, const char *hint, const char *format, ...)
    STRATA_PRINTF(3, 4);

/* Returns what an allocation at start-up gave, unless that is NULL. */
void *message_need_memory(void *memory) __attribute__((returns_nonnull));

void message_warn(const char *format, ...) STRATA_PRINTF(1, 2);

/* A line that is no warning. */
void message_note(const char *format, ...) STRATA_PRINTF(1, 2);

#endif
