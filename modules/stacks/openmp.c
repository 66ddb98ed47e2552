/* Keeps the notes, and wraps libgomp's forks. */
#include "openmp.h"

#include "ompt.h"
#include "task.h"

#include <stdatomic.h>
#include <strata/hook.h>
#include <string.h>

enum {
    NOTE_COUNT = 1024,
    TAG_SHIFT = 52, /* above any stack's address */
    CACHE_LINE = 64,
};

/* By the thread's number, so that none need be freed. The rest of that number is the tag. */
static struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t word;
} notes[NOTE_COUNT];

static STRATA_THREAD_LOCAL uint32_t self;

void openmp_note_fork(const void *fork)
{
    if (strata_unlikely(self == 0))
        self = (uint32_t)task_self();
    atomic_store_explicit(&notes[self % NOTE_COUNT].word,
                          (uint64_t)(self / NOTE_COUNT) << TAG_SHIFT | (uintptr_t)fork,
                          memory_order_relaxed);
}

uintptr_t openmp_fork_of(pid_t thread)
{
    uint64_t fork = notes[thread % NOTE_COUNT].word ^ (uint64_t)(thread / NOTE_COUNT) << TAG_SHIFT;
    return fork >> TAG_SHIFT == 0 ? fork : 0;
}

typedef void (*body_t)(void *data);

typedef struct region {
    void *reductions; /* GOMP_parallel_reductions reads the first word of the data */
    body_t body;
    void *data;
    const void *master;
} region_t;

/* libgomp orders this after the fork, in a way that ThreadSanitizer cannot see. */
__attribute__((no_sanitize_thread)) static void enter_region(void *argument)
{
    const region_t *region = argument;
    if (region->master != &self)
        openmp_note_fork(region);
    region->body(region->data);
}

#define TEAM_PARAMETERS unsigned threads, unsigned flags
#define TEAM_ARGUMENTS threads, flags
#define SECTIONS_PARAMETERS unsigned threads, unsigned count, unsigned flags
#define SECTIONS_ARGUMENTS threads, count, flags
#define LOOP_PARAMETERS unsigned threads, long start, long end, long step, unsigned flags
#define LOOP_ARGUMENTS threads, start, end, step, flags
#define CHUNKS_PARAMETERS                                                                          \
    unsigned threads, long start, long end, long step, long chunk, unsigned flags
#define CHUNKS_ARGUMENTS threads, start, end, step, chunk, flags

#define FORKS(each)                                                                                \
    each(parallel, TEAM) each(parallel_sections, SECTIONS) each(parallel_loop_static, CHUNKS)      \
        each(parallel_loop_dynamic, CHUNKS) each(parallel_loop_guided, CHUNKS)                     \
            each(parallel_loop_nonmonotonic_dynamic, CHUNKS)                                       \
                each(parallel_loop_nonmonotonic_guided, CHUNKS) each(parallel_loop_runtime, LOOP)  \
                    each(parallel_loop_nonmonotonic_runtime, LOOP)                                 \
                        each(parallel_loop_maybe_nonmonotonic_runtime, LOOP)

#define WRAPPER(name, form)                                                                        \
    static strata_function_t real_##name;                                                          \
    static void on_##name(body_t body, void *data, form##_PARAMETERS)                              \
    {                                                                                              \
        region_t region = {NULL, body, data, &self};                                               \
        ((__typeof__(on_##name) *)real_##name)(enter_region, &region, form##_ARGUMENTS);           \
    }

FORKS(WRAPPER)

static strata_function_t real_reductions;

static unsigned on_reductions(body_t body, void *data, TEAM_PARAMETERS)
{
    region_t region = {*(void **)data, body, data, &self};
    return ((__typeof__(on_reductions) *)real_reductions)(enter_region, &region, TEAM_ARGUMENTS);
}

#define ROW(name, form) {"GOMP_" #name, (strata_function_t)on_##name, &real_##name},

static const struct {
    const char *symbol;
    strata_function_t wrapper;
    strata_function_t *real;
} forks[] = {
    FORKS(ROW){"GOMP_parallel_reductions", (strata_function_t)on_reductions, &real_reductions}};

void openmp_watch(void)
{
    if (ompt_watch())
        return;
    /* The first is in every libgomp. */
    for (size_t i = 0; i < sizeof(forks) / sizeof(*forks) && (i == 0 || real_parallel != NULL); i++)
        strata_hook(forks[i].symbol, STRATA_HOOK_IN(STRATA_OWNER_APPLICATION), forks[i].wrapper,
                    forks[i].real);
}

bool openmp_is_runtime_file(const char *path)
{
    /* Python's packages bring copies with names of their own, such as libgomp-a34b3233.so.1. */
    static const char *const names[] = {"/libgomp.", "/libgomp-", "/libomp.",
                                        "/libomp-",  "/libomp5.", "/libiomp5"};
    const char *file = strrchr(path, '/');
    for (size_t i = 0; file != NULL && i < sizeof(names) / sizeof(*names); i++)
        if (strncmp(file, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

bool openmp_is_wrapper(uintptr_t function)
{
    bool found = function == (uintptr_t)enter_region;
    for (size_t i = 0; i < sizeof(forks) / sizeof(*forks); i++)
        found |= function == (uintptr_t)forks[i].wrapper;
    return found;
}
