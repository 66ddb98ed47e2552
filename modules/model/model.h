/* What the files of `model` share. All times are nanoseconds, and moments count from `open`. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdatomic.h>
#include <strata/paths.h>
#include <strata/phases.h>

typedef struct model_config {
    uint64_t phases;
    uint64_t slice;
    int times;
    uint64_t clusters;
    uint64_t least;
} model_config_t;

typedef struct model {
    _Atomic uint64_t phase;
    atomic_bool off;
    const strata_paths_t *paths;
    model_config_t config;
} model_t;

extern model_t model __attribute__((visibility("hidden")));

/* measure.c */
extern const strata_observer_t model_observer;
void model_begin_phase(strata_phase_t begun, int level);

/* save.c */
void model_save(strata_record_t *record);

#endif
