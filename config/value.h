/* Parses the value of an option, for every type in strata/option.h. */
#ifndef CONFIG_VALUE_H
#define CONFIG_VALUE_H

#include "config/arena.h"
#include "config/plan.h"

typedef struct config_type {
    const char *name;
    size_t size;          /* of the field */
    const char *expected; /* completes "expected ..." */
} config_type_t;

/* NULL for a number that is no type. */
const config_type_t *config_type(strata_option_type_t type);

/* Stores the argument's value in `field`, which need not be aligned. `owner` starts the message. */
bool config_value_parse(config_arena_t *arena, const char *owner, const strata_option_t *option,
                        const config_argument_t *argument, void *field, config_error_t *error);

bool config_flag_parse(const char *text, bool *flag);

#endif
