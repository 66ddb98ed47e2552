/* A plan under construction, and the steps that complete it. Private to config/. */
#ifndef CONFIG_BUILDER_H
#define CONFIG_BUILDER_H

#include "config/binary.h"
#include "config/locate.h"

enum {
    CONFIG_ENTRY_LIMIT = 1024,
    CONFIG_ARGUMENT_LIMIT = 256
};

typedef struct config_builder {
    const config_request_t *request;
    config_arena_t *arena;
    config_plan_t *plan;
    config_error_t *error;
    int entries;             /* `module` and `stack` lines so far */
    config_names_t presets;  /* those being expanded, outermost first */
    config_binary_t witness; /* the first tool that said which MPI it was built for */
} config_builder_t;

/* builder.c */

/* Makes a layer, in no stack yet, from a file that config_locate found. */
bool config_layer_load(config_builder_t *builder, config_location_t location,
                       config_origin_t origin, config_layer_t *layer);

void config_layer_insert(config_builder_t *builder, size_t place, config_layer_t layer);

/* These two append to the plan. A preset adds all its modules. */
bool config_add_module(config_builder_t *builder, config_location_t location,
                       config_origin_t origin);
bool config_add_stack(config_builder_t *builder, const char *name, config_origin_t origin);

/* The index of a stack, or -1. */
int config_find_stack(const config_plan_t *plan, const char *name);

/* Keeps the argument in a layer's or a stack's list. If its key is there already, `wins` decides.
 */
bool config_add_argument(config_builder_t *builder, config_argument_t **arguments, size_t *count,
                         config_argument_t argument, bool wins);

/* options.c */

/* The module's option of this name, in any case, or NULL. */
const strata_option_t *config_find_option(config_arena_t *arena, const strata_module_t *module,
                                          const char *name);

/* As config_add_argument, and checks the argument against the layer's option table. */
bool config_layer_set(config_builder_t *builder, config_layer_t *layer, config_argument_t argument,
                      bool wins);

/* The steps, in order; each has a file of its own. */
bool config_parse_file(config_builder_t *builder, const char *path);
bool config_parse_with(config_builder_t *builder, const char *list);
bool config_add_providers(config_builder_t *builder);
bool config_apply_settings(config_builder_t *builder, const char *settings);
bool config_fill_options(config_builder_t *builder);
bool config_check_routes(config_builder_t *builder);
bool config_check_wire(config_builder_t *builder);

#endif
