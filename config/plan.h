/* A checked configuration: the layers to load, in order. Nothing here runs a module's code. */
#ifndef CONFIG_PLAN_H
#define CONFIG_PLAN_H

#include <strata/module.h>

/* Where the user wrote something. `file` is a flag such as "--with" if `line` is 0. */
typedef struct config_origin {
    const char *file;
    int line;
} config_origin_t;

typedef struct config_error {
    char text[1024]; /* "FILE:LINE: the cause" */
    char hint[512];  /* what to do about it */
} config_error_t;

/* Fills in the text, clears the hint and returns false. */
bool config_fail(config_error_t *error, config_origin_t origin, const char *format, ...)
    STRATA_PRINTF(3, 4);

/* Fills in the hint and returns false. */
bool config_hint(config_error_t *error, const char *format, ...) STRATA_PRINTF(2, 3);

typedef struct config_argument {
    const char *key;
    const char *value;
    config_origin_t origin;
    const char *written; /* the value with its quotes, which lists of words need */
} config_argument_t;

typedef struct config_layer {
    const char *name; /* as written */
    const char *path; /* absolute */
    config_origin_t origin;
    size_t stack; /* index in the plan's stacks */
    int entry;    /* its number among the `module` and `stack` lines; -1 for an added provider */
    bool pcontrol;
    bool bypass;                  /* other layers' own traffic may skip it */
    config_argument_t *arguments; /* each key once, with the value that won */
    size_t argument_count;
    /* Read from the file, with no function members. NULL for a tool that has no STRATA_MODULE. */
    const strata_module_t *module;
    const void *config;    /* the module's structure, filled in from its option table */
    const char *needed_by; /* of an added provider: the module that it was added for */
    bool may_route;        /* its code can send calls to another stack, declared or not */
    bool apart;            /* it is a provider that was added for a STRATA_MODULE_APART */
} config_layer_t;

/* The layer's argument with this key, or NULL. */
const config_argument_t *config_layer_argument(const config_layer_t *layer, const char *key);

/* Where that argument was written, or else the layer itself. */
config_origin_t config_layer_origin(const config_layer_t *layer, const char *key);

typedef struct config_stack {
    const char *name; /* "default" for the first, which the program enters */
    config_origin_t origin;
    int entry;    /* the number of its `stack` line; -1 for the first */
    size_t first; /* its layers, from the program down */
    size_t count;
    config_argument_t *arguments; /* those written right after the `stack` line */
    size_t argument_count;
} config_stack_t;

/* The values of `globalpcontrol`. PnMPI's headers fix their numbers. */
typedef enum config_pcontrol {
    CONFIG_PCONTROL_PMPI = 0,
    CONFIG_PCONTROL_OFF,
    CONFIG_PCONTROL_ON,
    CONFIG_PCONTROL_PNMPI,
    CONFIG_PCONTROL_MIXED,
    CONFIG_PCONTROL_INT,
    CONFIG_PCONTROL_TYPED,
} config_pcontrol_t;

/* The TYPE of `globalpcontrol typed LEVEL TYPE`, numbered likewise. */
typedef enum config_pcontrol_type {
    CONFIG_PCONTROL_TYPE_INT = 0,
    CONFIG_PCONTROL_TYPE_LONG,
    CONFIG_PCONTROL_TYPE_POINTER,
    CONFIG_PCONTROL_TYPE_DOUBLE,
} config_pcontrol_type_t;

/* The words for both, in the order of their numbers, up to a NULL. */
extern const char *const config_pcontrol_names[];
extern const char *const config_pcontrol_type_names[];

typedef struct config_plan {
    const char *file; /* that was read, or NULL */
    config_layer_t *layers;
    size_t layer_count;
    config_stack_t *stacks; /* at least one */
    size_t stack_count;
    config_pcontrol_t pcontrol;
    int pcontrol_level; /* CONFIG_PCONTROL_TYPED only, as is the next */
    config_pcontrol_type_t pcontrol_type;
    /* The request's `with` and `set` in a form that holds in any working directory, or NULL. */
    const char *with;
    const char *set;
    struct config_arena *arena; /* owns all of the above */
} config_plan_t;

/* The values of a request's `mpi`, up to a NULL. */
extern const char *const config_mpi_families[];

/* Links an archive into one object file and returns its path, or fills in the error and returns
 * NULL. */
typedef const char *(*config_archive_linker_t)(const char *path, config_origin_t origin,
                                               config_error_t *error);

typedef struct config_request {
    const char *prefix; /* of the installation */
    const char *mpi;    /* "mpich" or "openmpi"; NULL takes the modules of any that is installed */
    const char *with;   /* a `--with` list, or NULL */
    const char *file;   /* a file that must exist; with neither, the usual places are searched */
    const char *set;    /* MODULE.OPTION=VALUE settings in STRATA_SET's form, or NULL */
    config_archive_linker_t link_archive; /* set for prelinking, where modules are archives */
    /* If set, a line of the file that has a mistake, or a named file that is missing, is passed
     * here and skipped, as PnMPI does. */
    void (*forgive)(const config_error_t *error);
} config_request_t;

/* Whether STRATA_LENIENT asks for that. */
bool config_is_lenient(void);

/* Takes `with`, `file` and `set` from STRATA_WITH, PNMPI_CONF and STRATA_SET. */
config_request_t config_request_from_environment(const char *prefix, const char *mpi);

/* With no list and no file anywhere, the plan has no layers. On failure there is nothing to free.
 */
bool config_plan_build(const config_request_t *request, config_plan_t *plan, config_error_t *error);

/* For a plan whose stacks and layers were made elsewhere: applies `set`, which may be NULL, and
 * fills in each module's structure. */
bool config_plan_complete(config_plan_t *plan, const char *set, config_error_t *error);

void config_plan_free(config_plan_t *plan);

#endif
