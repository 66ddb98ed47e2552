/* Open MPI buffers a standard send up to each transport's eager limit, and many programs rely on
 * that. So the limits are raised by the header's size, through the variables that MPI_Init reads.
 */
#include "header.h"
#include "provider.h"

#ifdef OPEN_MPI
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define PREFIX "OMPI_MCA_"

typedef struct limit {
    const char *variable, *synonym;
    unsigned long fallback; /* the library's */
    bool raised;
    char *before;
} limit_t;

static limit_t limits[] = {
#if OMPI_MAJOR_VERSION >= 5
    {PREFIX "btl_sm_eager_limit", PREFIX "btl_vader_eager_limit", .fallback = 4 << 10},
    {PREFIX "btl_vader_eager_limit", .fallback = 0},
#else
    {PREFIX "btl_vader_eager_limit", .fallback = 4 << 10},
#endif
    {PREFIX "btl_self_eager_limit", .fallback = 1 << 10},
    {PREFIX "btl_tcp_eager_limit", .fallback = 64 << 10},
};

enum {
    LIMITS = sizeof(limits) / sizeof(*limits),
    LARGEST_HEADER = 1 << 10, /* more could pass the largest fragment */
};

static bool file_sets_limit(const char *path)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    bool sets = false;
    for (char line[512]; !sets && fgets(line, sizeof(line), file) != NULL;) {
        line[strcspn(line, "#")] = '\0';
        sets = strstr(line, "_eager_limit") != NULL;
    }
    fclose(file);
    return sets;
}

static bool folder_sets_limit(const char *base, const char *below)
{
    char pattern[PATH_MAX];
    glob_t found;
    if (base == NULL)
        return false;
    snprintf(pattern, sizeof(pattern), "%s%s/*mca-params*.conf", base, below);
    bool sets = false;
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc && !sets; i++)
            sets = file_sets_limit(found.gl_pathv[i]);
    globfree(&found);
    return sets;
}

/* A variable would override what the user or the site has chosen in a file. */
static bool files_may_set_limits(void)
{
    static const char *const lists[] = {PREFIX "mca_base_param_files", PREFIX "mca_param_files",
                                        PREFIX "mca_base_param_file_prefix",
                                        PREFIX "mca_base_envar_file_prefix"};
    for (size_t i = 0; i < sizeof(lists) / sizeof(*lists); i++)
        if (getenv(lists[i]) != NULL)
            return true;
    Dl_info info = {.dli_fname = ""};
    dladdr(dlsym(RTLD_DEFAULT, "ompi_mpi_init"), &info);
    char folder[PATH_MAX];
    snprintf(folder, sizeof(folder), "%.*s", (int)(basename(info.dli_fname) - info.dli_fname),
             info.dli_fname);
    return folder_sets_limit(getenv("HOME"), "/.openmpi") ||
           folder_sets_limit(getenv("OPAL_SYSCONFDIR"), "") ||
           folder_sets_limit(folder, "../etc") || folder_sets_limit("/etc", "/openmpi*");
}

/* 0 for what is no size. */
static unsigned long size_in(const char *text)
{
    char *unit;
    unsigned long size = strtoul(text, &unit, 0);
    if (*unit == 'k' || *unit == 'K')
        return size << 10;
    if (*unit == 'm' || *unit == 'M')
        return size << 20;
    return *unit == '\0' ? size : 0;
}

static void raise_limit(limit_t *limit, bool fallback_holds)
{
    if (limit->synonym != NULL && getenv(limit->synonym) != NULL)
        fallback_holds = false;
    const char *given = getenv(limit->variable);
    unsigned long size = given != NULL ? size_in(given) : fallback_holds ? limit->fallback : 0;
    if (size == 0 || (given != NULL && (limit->before = strdup(given)) == NULL))
        return;
    char text[32];
    snprintf(text, sizeof(text), "%lu", size + layout.size);
    limit->raised = setenv(limit->variable, text, 1) == 0;
}

static void restore_variable(limit_t *limit)
{
    if (limit->raised && limit->before != NULL)
        setenv(limit->variable, limit->before, 1);
    else if (limit->raised)
        unsetenv(limit->variable);
    free(limit->before);
}

static int init_hook(strata_call_t *call, const strata_link_t *next)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (layout.size == 0 || layout.size > LARGEST_HEADER || atomic_flag_test_and_set(&done))
        return strata_call_proceed(call, next);
    bool fallbacks_hold = !files_may_set_limits();
    for (size_t i = 0; i < LIMITS; i++)
        raise_limit(&limits[i], fallbacks_hold);
    int error = strata_call_proceed(call, next);
    for (size_t i = 0; i < LIMITS; i++)
        restore_variable(&limits[i]);
    return error;
}
#endif

strata_call_hook_t eager_hook_for(const strata_signature_t *function)
{
#ifdef OPEN_MPI
    if (function->kind == STRATA_KIND_INIT && provider.config.raise_limits)
        return init_hook;
#endif
    (void)function;
    return NULL;
}
