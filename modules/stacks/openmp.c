/* libgomp's forks are wrapped. LLVM's and Intel's runtime report theirs through OMPT. */
#include "openmp.h"

#include "task.h"

#include <stdatomic.h>
#include <stdlib.h>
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

static inline void note_fork(const void *fork)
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

static void enter_region(void *argument)
{
    const region_t *region = argument;
    if (region->master != &self)
        note_fork(region);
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

/* What we need of omp-tools.h (OpenMP 5.0, chapter 4), which gcc does not ship. */
enum {
    OMPT_PARALLEL_BEGIN = 3,
    OMPT_IMPLICIT_TASK = 7,
    OMPT_SCOPE_BEGIN = 1,
    OMPT_TASK_IMPLICIT = 2,
};

typedef union ompt_data {
    uint64_t value;
    void *pointer;
} ompt_data_t;

typedef struct ompt_frame {
    ompt_data_t exit;
    ompt_data_t enter;
} ompt_frame_t;

typedef strata_function_t (*ompt_lookup_t)(const char *name);

typedef struct ompt_tool {
    int (*initialize)(ompt_lookup_t lookup, int device, ompt_data_t *data);
    void (*finalize)(ompt_data_t *data);
    ompt_data_t data;
} ompt_tool_t;

/* NULL unless the program came with LLVM's runtime, and with ThreadSanitizer. */
extern STRATA_API __attribute__((weak)) void __kmpc_fork_call(void);
extern STRATA_API __attribute__((weak)) void __tsan_init(void);

static strata_function_t real_start_tool;

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region)
{
    (void)task;
    region->pointer = frame != NULL ? frame->enter.pointer : NULL;
}

static void on_implicit_task(int end, const ompt_data_t *region, const ompt_data_t *task,
                             unsigned threads, unsigned index, int flags)
{
    (void)task;
    (void)threads;
    if (end == OMPT_SCOPE_BEGIN && index != 0 && (flags & OMPT_TASK_IMPLICIT) != 0 &&
        region != NULL)
        note_fork(region->pointer);
}

static int initialize_tool(ompt_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device;
    (void)data;
    int (*set)(int, strata_function_t) = (__typeof__(set))lookup("ompt_set_callback");
    if (set == NULL)
        return 0;
    set(OMPT_PARALLEL_BEGIN, (strata_function_t)on_parallel_begin);
    set(OMPT_IMPLICIT_TASK, (strata_function_t)on_implicit_task);
    return 1;
}

static void finalize_tool(ompt_data_t *data)
{
    (void)data;
}

/* The runtime takes one tool, and any other comes first. Under ThreadSanitizer that is Archer. */
static ompt_tool_t *on_start_tool(unsigned version, const char *runtime)
{
    static ompt_tool_t ours = {initialize_tool, finalize_tool, {0}};
    ompt_tool_t *theirs = ((__typeof__(on_start_tool) *)real_start_tool)(version, runtime);
    const char *listed = getenv("OMP_TOOL_LIBRARIES");
    bool taken = theirs != NULL || (listed != NULL && listed[0] != '\0') || __tsan_init != NULL;
    return taken ? theirs : &ours;
}

void openmp_watch(void)
{
    if (__kmpc_fork_call != NULL) {
        strata_hook("ompt_start_tool", STRATA_HOOK_IN(STRATA_OWNER_RUNTIME),
                    (strata_function_t)on_start_tool, &real_start_tool);
        return;
    }
    /* The first is in every libgomp. */
    for (size_t i = 0; i < sizeof(forks) / sizeof(*forks) && (i == 0 || real_parallel != NULL); i++)
        strata_hook(forks[i].symbol, STRATA_HOOK_IN(STRATA_OWNER_APPLICATION), forks[i].wrapper,
                    forks[i].real);
}

bool openmp_is_runtime(const strata_binary_t *binary, uintptr_t function)
{
    /* Python's packages bring copies with names of their own, such as libgomp-a34b3233.so.1. */
    static const char *const names[] = {"/libgomp.", "/libgomp-", "/libomp.",
                                        "/libomp-",  "/libomp5.", "/libiomp5"};
    bool found = function == (uintptr_t)enter_region;
    for (size_t i = 0; i < sizeof(forks) / sizeof(*forks); i++)
        found |= function == (uintptr_t)forks[i].wrapper;
    const char *file = strrchr(binary->path, '/');
    for (size_t i = 0; file != NULL && i < sizeof(names) / sizeof(*names); i++)
        found |= strncmp(file, names[i], strlen(names[i])) == 0;
    return found;
}
