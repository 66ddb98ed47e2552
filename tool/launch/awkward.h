/* Finds what a plan's tools need from the dynamic loader before the program starts. */
#ifndef TOOL_LAUNCH_AWKWARD_H
#define TOOL_LAUNCH_AWKWARD_H

#include "config/arena.h"
#include "config/plan.h"

typedef struct awkward {
    size_t static_tls;         /* bytes, over all instances */
    config_names_t libc_tools; /* the paths of tools that also define functions of the C library */
} awkward_t;

awkward_t awkward_inspect(config_arena_t *arena, const config_plan_t *plan);

#endif
