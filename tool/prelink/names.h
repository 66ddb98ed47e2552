/* The chain as the linker sees it: what each wrapper is called, and where each call leads. */
#ifndef PRELINK_NAMES_H
#define PRELINK_NAMES_H

#include "patcher/pnmpi_use.h"
#include "tool/prelink/trial.h"

/* A function that chooses, for calls that a tool makes for itself, between two targets. */
typedef struct detour {
    const char *name;
    const char *function;
    const char *usual;
    const char *quiet;
} detour_t;

typedef struct unit {
    const config_layer_t *plan;
    size_t position;
    const char *object; /* its archive as one object file */
    symbols_t symbols;
    pnmpi_use_t pnmpi;
} unit_t;

typedef struct prelink {
    work_t *work;
    const char *prefix;
    const config_plan_t *plan;
    trial_t trial;
    unit_t *units; /* one per layer */
    symbols_t core;
    symbols_t adapter; /* these two are empty unless a layer uses PnMPI's interface */
    symbols_t runtime;
    bool marking; /* a module wants to know who called */
    detour_t *detours;
    size_t detour_count;
} prelink_t;

/* The function that MPI_X, PMPI_X or XMPI_X stands for, or NULL. */
const char *names_function(const prelink_t *link, const char *symbol);

/* The symbol of the library's own function, or NULL. */
const char *names_library(const prelink_t *link, const char *function);

/* Whether the program's calls of it pass through the core's entry point. */
bool names_is_stubbed(const prelink_t *link, const char *function);

/* What a global of the unit's, of its adapter's or of PnMPI's runtime is called in the program. */
const char *names_of_unit(const prelink_t *link, const unit_t *unit, const char *symbol);
const char *names_of_adapter(const prelink_t *link, const unit_t *unit, const char *symbol);
const char *names_of_runtime(const prelink_t *link, const char *symbol);

/* Where a call enters the unit's wrapper. */
const char *names_entry(const prelink_t *link, const unit_t *unit, const char *function);

/* What the unit's PMPI_X means, as chain_next has it; NULL if the library lacks the function. */
const char *names_next(const prelink_t *link, const unit_t *unit, const char *function, bool quiet);

/* What the copy of a static Fortran binding calls one of its functions. */
const char *names_of_binding(const prelink_t *link, const char *symbol);

#endif
