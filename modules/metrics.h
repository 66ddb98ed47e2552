/* What `metrics-counter` and `metrics-timing` share: a number for each function, and its report. */
#ifndef MODULES_METRICS_H
#define MODULES_METRICS_H

#include <stdatomic.h>
#include <strata/stack.h>

/* Generated, and numbered alike. MPI_Pcontrol is the first, and the names end with NULL. */
extern const char *const function_names[] __attribute__((visibility("hidden")));
extern _Atomic uint64_t function_totals[] __attribute__((visibility("hidden")));

enum {
    METRICS_PCONTROL = 0
};

static inline void metrics_add(size_t function, uint64_t amount)
{
    atomic_fetch_add_explicit(&function_totals[function], amount, memory_order_relaxed);
}

/* Built-in modules hear every MPI_Pcontrol. These two heed the configuration, as tools do. */
static inline bool metrics_takes_pcontrol(const strata_instance_t *self)
{
    enum {
        MODE_OFF = 1,
        MODE_ON = 2
    };
    int mode = strata_pcontrol_mode();
    return mode == MODE_ON || (mode != MODE_OFF && strata_layer_of(self)->pcontrol);
}

#endif
