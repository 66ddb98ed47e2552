/* The chain as a whole, for modules that route calls between stacks or that describe the chain.
 * All of it is valid from `open` on, and what it returns lives until exit. */
#ifndef STRATA_STACK_H
#define STRATA_STACK_H

#include <strata/base.h>

STRATA_BEGIN_DECLS

typedef struct strata_setting {
    const char *key;
    const char *value;
} strata_setting_t;

/* Layers are numbered from 0 through all stacks, each stack from the program down. */
typedef struct strata_layer_info {
    strata_instance_t *instance;
    const char *name;   /* as the configuration has it */
    const char *module; /* the name in its STRATA_MODULE, or NULL */
    size_t position;
    size_t stack;
    int entry; /* its number among the file's `module` and `stack` lines; -1 if it has no line */
    bool pcontrol;
    const strata_setting_t *arguments;
    size_t argument_count;
} strata_layer_info_t;

/* Stack 0 is the one that the program enters. */
typedef struct strata_stack_info {
    const char *name;
    int entry;    /* of its `stack` line; -1 for stack 0 */
    size_t first; /* the position of its top layer */
    size_t count;
    const strata_setting_t *arguments;
    size_t argument_count;
} strata_stack_info_t;

/* NULL past the last. */
STRATA_API const strata_layer_info_t *strata_layer_info(size_t position);
STRATA_API const strata_stack_info_t *strata_stack_info(size_t stack);

STRATA_API const strata_layer_info_t *strata_layer_of(const strata_instance_t *instance);

/* The stack with this name, or -1. */
STRATA_API int strata_stack_find(const char *name);

/* The address of a global symbol of that instance's own, or NULL. */
STRATA_API void *strata_layer_symbol(const strata_instance_t *instance, const char *name);

/* For each strata_function_id, the first wrapper in the stack at or below `position`, else the
 * library's function. Read an entry at each call: they change while MPI is being finalised. Equal
 * arguments give the same table. NULL if there is no memory. */
STRATA_API const strata_function_t *strata_stack_routes(size_t stack, size_t position);

/* Strata itself takes MPI_Init, MPI_Finalize and their kin through every stack. A module that sends
 * one into a stack all the same asks first. If the stack has had its turn the answer is false, and
 * the module sends the call to the stack's end instead. */
STRATA_API bool strata_stack_claim(size_t stack, int function);

/* The value of `globalpcontrol`, as PnMPI numbers it. */
STRATA_API int strata_pcontrol_mode(void);

STRATA_END_DECLS

#endif
