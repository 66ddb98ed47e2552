/* Finds the files of modules, tools and presets. */
#ifndef CONFIG_LOCATE_H
#define CONFIG_LOCATE_H

#include "config/arena.h"
#include "config/plan.h"

typedef enum config_kind {
    CONFIG_MISSING = 0,
    CONFIG_BY_NAME, /* in a module folder */
    CONFIG_BY_PATH,
    CONFIG_PRESET,
} config_kind_t;

typedef struct config_location {
    config_kind_t kind;
    const char *name; /* the spelling that was found */
    const char *path; /* absolute */
} config_location_t;

/* Expands `~/`, and puts `folder` (or the working directory, for NULL) before a relative path. */
const char *config_absolute(config_arena_t *arena, const char *folder, const char *path);

const char *config_folder_of(config_arena_t *arena, const char *path);

/* The last part of a path, without ".so" and a version after that. */
const char *config_base_name(config_arena_t *arena, const char *path);

/* The folder of the built-in modules for the request's MPI, which need not exist. */
const char *config_builtin_folder(config_arena_t *arena, const config_request_t *request);

/* A relative path is tried in `beside`, unless that is NULL, and then in the working directory. */
config_location_t config_locate(config_arena_t *arena, const config_request_t *request,
                                const char *name, const char *beside);

/* Explains why config_locate found nothing, and returns false. */
bool config_locate_fail(config_arena_t *arena, const config_request_t *request, const char *name,
                        const char *beside, config_origin_t origin, config_error_t *error);

/* The names in all module folders, and those of the presets; sorted, each once. */
config_names_t config_module_names(config_arena_t *arena, const config_request_t *request);
config_names_t config_preset_names(config_arena_t *arena, const config_request_t *request);

/* The first configuration file in the usual places, or NULL. */
const char *config_usual_file(config_arena_t *arena);

#endif
