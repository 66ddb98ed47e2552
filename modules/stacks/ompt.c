/* Any OMPT tool makes the runtime's forks a fifth dearer. So we are one only if regions may nest:
 * with a single team, the stacks themselves show who started it. */
#include "ompt.h"

#include "openmp.h"

#include <link.h>
#include <stdlib.h>
#include <strata/hook.h>
#include <string.h>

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
        openmp_note_fork(region->pointer);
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

/* A callback of dl_iterate_phdr. The names serve Fortran too, which adds to their ends. */
static int imports_nesting(struct dl_phdr_info *binary, size_t size, void *unused)
{
    static const char *const names[] = {"omp_set_nested", "omp_set_max_active_levels"};
    (void)size;
    (void)unused;
    const ElfW(Dyn) *entry = NULL;
    for (size_t i = 0; i < binary->dlpi_phnum; i++)
        if (binary->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(binary->dlpi_addr + binary->dlpi_phdr[i].p_vaddr);
    uintptr_t strings = 0;
    size_t length = 0;
    for (; entry != NULL && entry->d_tag != DT_NULL; entry++) {
        strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
        length = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : length;
    }
    strings += strings < binary->dlpi_addr ? binary->dlpi_addr : 0;
    for (size_t i = 0; strings != 0 && length > 0 && i < sizeof(names) / sizeof(*names); i++)
        if (memmem((const void *)strings, length, names[i], strlen(names[i])) != NULL)
            return !openmp_is_runtime_file(binary->dlpi_name);
    return 0;
}

static bool may_nest(void)
{
    static const char *const lists[] = {"OMP_NUM_THREADS", "OMP_PROC_BIND"};
    for (size_t i = 0; i < sizeof(lists) / sizeof(*lists); i++) {
        const char *value = getenv(lists[i]);
        if (value != NULL && strchr(value, ',') != NULL)
            return true;
    }
    return getenv("OMP_NESTED") != NULL || getenv("OMP_MAX_ACTIVE_LEVELS") != NULL ||
           dl_iterate_phdr(imports_nesting, NULL) != 0;
}

/* The runtime takes one tool, and any other comes first. Under ThreadSanitizer that is Archer. */
static ompt_tool_t *on_start_tool(unsigned version, const char *runtime)
{
    static ompt_tool_t ours = {initialize_tool, finalize_tool, {0}};
    ompt_tool_t *theirs = ((__typeof__(on_start_tool) *)real_start_tool)(version, runtime);
    const char *listed = getenv("OMP_TOOL_LIBRARIES");
    bool taken = theirs != NULL || (listed != NULL && listed[0] != '\0') || __tsan_init != NULL;
    return taken || !may_nest() ? theirs : &ours;
}

bool ompt_watch(void)
{
    if (__kmpc_fork_call != NULL)
        strata_hook("ompt_start_tool", STRATA_HOOK_IN(STRATA_OWNER_RUNTIME),
                    (strata_function_t)on_start_tool, &real_start_tool);
    return __kmpc_fork_call != NULL;
}
