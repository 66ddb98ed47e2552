/* What a trial run of the user's link command shows. */
#ifndef PRELINK_TRIAL_H
#define PRELINK_TRIAL_H

#include "tool/prelink/symbols.h"
#include "tool/prelink/work.h"

enum {
    TRIAL_BINDINGS = 3
};

typedef struct binding {
    const char *path;
    symbols_t symbols;
} binding_t;

typedef struct trial {
    const char *family;
    symbols_t library;
    symbols_t program;
    binding_t bindings[TRIAL_BINDINGS]; /* the MPI's Fortran libraries */
    size_t binding_count;
} trial_t;

/* Exits if the command fails, or links no MPI. */
trial_t trial_link(work_t *work, config_names_t command);

#endif
