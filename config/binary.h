/* Learns from a tool's or module's file what it is, without loading it. */
#ifndef CONFIG_BINARY_H
#define CONFIG_BINARY_H

#include "config/arena.h"
#include "config/plan.h"

typedef struct config_binary {
    const char *path;
    const char *mpi; /* the family that it was built for, or NULL if it does not say */
    /* NULL for a tool with no descriptor. `summary`, `needs` and `options` are never NULL. */
    const strata_module_t *module;
    bool may_route; /* it imports a function that leads into another stack */
} config_binary_t;

/* `origin` is where the user named the file. */
bool config_binary_read(config_arena_t *arena, const char *path, config_origin_t origin,
                        config_binary_t *binary, config_error_t *error);

/* The same for an archive, which is read through the `object` file that it has been linked into. */
bool config_binary_read_linked(config_arena_t *arena, const char *path, const char *object,
                               config_origin_t origin, config_binary_t *binary,
                               config_error_t *error);

#endif
