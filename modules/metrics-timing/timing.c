/* The module `metrics-timing`. An instance times all below it. The next one in its stack stops that
 * clock instead of having its own, so that the pair times the layers between them. */
#include "timing.h"

#include "modules/metrics_report.h"

#include <inttypes.h>
#include <strata/clock.h>

#define NANOSECONDS UINT64_C(1000000000)
#define PAIR_SIGNATURE "pair_t 1"

typedef struct thread {
    uint64_t excluded;
    uint64_t pcontrol_begun; /* 0 unless the first instance has heard the present MPI_Pcontrol */
} thread_t;

/* The first instance's state. */
typedef struct pair {
    thread_t *(*thread)(void);
    _Atomic uint64_t *totals;
} pair_t;

static thread_t *own_thread(void)
{
    static _Thread_local thread_t thread;
    return &thread;
}

static strata_instance_t *self;
static pair_t pair = {own_thread, function_totals};
static bool is_second;

timing_t timing_begin(void)
{
    return (timing_t){.excluded = pair.thread()->excluded, .clock = strata_now_ns()};
}

void timing_end(size_t function, timing_t begun)
{
    uint64_t elapsed = strata_now_ns() - begun.clock;
    thread_t *thread = pair.thread();
    if (is_second) {
        /* Not a sum, which would hold the calls of a callback twice. */
        thread->excluded = begun.excluded + elapsed;
        return;
    }
    /* A call that was too short for the clock still gets its line. */
    uint64_t excluded = thread->excluded - begun.excluded;
    metrics_add(function, elapsed > excluded ? elapsed - excluded : 1);
}

/* The core calls the listeners one after the other, so only a pair has something to time. */
STRATA_API int MPI_Pcontrol(const int level, ...)
{
    (void)level;
    thread_t *thread = pair.thread();
    bool takes = metrics_takes_pcontrol(self);
    if (is_second && takes && thread->pcontrol_begun != 0)
        pair.totals[METRICS_PCONTROL] += strata_now_ns() - thread->pcontrol_begun;
    thread->pcontrol_begun = !is_second && takes ? strata_now_ns() : 0;
    return MPI_SUCCESS;
}

static void print_time(uint64_t time, const char *name)
{
    /* In two parts, since the program's locale may have another decimal point. */
    printf("  %3" PRIu64 ".%09" PRIu64 "s %s\n", time / NANOSECONDS, time % NANOSECONDS, name);
}

STRATA_API int MPI_Finalize(void)
{
    if (!is_second)
        metrics_report(self, (metrics_format_t){"Timing stats:", print_time});
    return PMPI_Finalize();
}

static strata_status_t timing_open(strata_instance_t *instance, const void *config)
{
    const strata_layer_info_t *layer = strata_layer_of(instance);
    (void)config;
    self = instance;
    for (size_t i = strata_stack_info(layer->stack)->first; i < layer->position; i++) {
        const char *module = strata_layer_info(i)->module;
        is_second ^= module != NULL && strcmp(module, layer->module) == 0;
    }
    if (!is_second)
        return strata_service_publish(self, "metrics-timing", PAIR_SIGNATURE, &pair);

    /* Layers open from the top, so the nearest that has published is the one above. */
    const void *first;
    strata_status_t status =
        strata_service_subscribe(self, "metrics-timing", PAIR_SIGNATURE, &first);
    if (status == STRATA_OK)
        pair = *(const pair_t *)first;
    return status;
}

/* clang-format off */
STRATA_MODULE(metrics-timing,
              .summary = "Print the time spent below it, or between two of its instances.",
              .open = timing_open);
