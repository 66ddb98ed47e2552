/* How a module declares itself and finds its peers. docs/modules.md is the tutorial.
 *
 * A module is a shared object with one STRATA_MODULE. Like any PMPI tool it may define MPI_X and
 * call PMPI_X, which leads to the next layer. Each instance is a copy with its own globals.
 *
 * This header includes <mpi.h> and marks the module as built for that MPI. A module that never
 * calls MPI defines STRATA_NO_MPI first, and then loads under any. */
#ifndef STRATA_MODULE_H
#define STRATA_MODULE_H

#include <strata/base.h>
#include <strata/option.h>
#include <strata/record.h>

#ifndef STRATA_NO_MPI
#include <mpi.h>
#endif

#if defined(STRATA_NO_MPI)
#define STRATA_MPI_FAMILY NULL
#elif defined(OPEN_MPI)
#define STRATA_MPI_FAMILY "openmpi"
#elif defined(MPICH_VERSION) || defined(MPICH)
#define STRATA_MPI_FAMILY "mpich"
#else
#error "Strata supports MPICH, Open MPI and the libraries derived from them"
#endif

STRATA_BEGIN_DECLS

/* How many instances Strata adds when other modules need this one. */
typedef enum strata_scope {
    STRATA_SCOPE_RUN = 0, /* one per run of adjacent modules, below those that need it */
    STRATA_SCOPE_PROCESS, /* one per process */
} strata_scope_t;

enum {
    /* Serves other modules, and reports nothing of its own. */
    STRATA_MODULE_PROVIDER = 1,
    /* Translates handles, so no call from above may skip it (`bypass off`). */
    STRATA_MODULE_ESSENTIAL = 2,
    /* Reports findings, so it needs a run directory even if it has no `save`. */
    STRATA_MODULE_REPORTS = 4,
    /* Changes what messages hold. An upper tool may send one inside MPI_Finalize and receive it
     * before, so its traffic never skips this module, nor the providers that it needs. Both ends
     * of a message must pass it, so it is refused below a switch and in a named stack. */
    STRATA_MODULE_ON_WIRE = 8,
    /* Shares its providers of STRATA_SCOPE_RUN with no module that lacks this flag. So it sees a
     * call before any event of the modules below, and they see only what it passes on. */
    STRATA_MODULE_APART = 16,
    /* Draws conclusions from calls that it does not see, so it is refused below a switch and in a
     * named stack. */
    STRATA_MODULE_SEES_ALL = 64,
};

/* Every member after `mpi` is optional. New members are added at the end. */
typedef struct strata_module {
    uint32_t abi;
    uint32_t size;
    const char *name;
    const char *mpi;
    const char *summary;
    const strata_option_t *options;
    size_t config_size;
    const char *needs; /* the providers that it subscribes to, separated by blanks */
    strata_scope_t scope;
    uint32_t flags;
    int32_t order;           /* `--with` puts lower numbers nearer to the program */
    uint32_t record_version; /* of the section that `save` writes */

    /* Runs once, after all layers are loaded and the modules in `needs` are open, before MPI is up;
     * before main unless the program opens its MPI library later. `config` lives until exit. A
     * failure, explained with strata_fail, stops the job. */
    strata_status_t (*open)(strata_instance_t *self, const void *config);

    /* Runs once, when the library's first MPI_Init, MPI_Init_thread or MPI_Session_init has
     * returned. */
    void (*start)(void);

    /* Writes all that the module knows so far; each call supersedes the last. It runs every few
     * seconds on a thread of Strata's, at the end, and inside the handler of a fatal signal, while
     * the program's threads may be anywhere, and two calls may overlap. So it must not allocate,
     * lock, call MPI or change anything. */
    void (*save)(strata_record_t *record);

    /* Runs at a normal exit, after the last `save`, in the reverse order of `open`. Other threads
     * may still be in the module's wrappers. */
    void (*close)(void);
} strata_module_t;

#define STRATA_MODULE(module_name, ...)                                                            \
    STRATA_BEGIN_DECLS                                                                             \
    extern STRATA_API const strata_module_t strata_module_descriptor;                              \
    STRATA_END_DECLS                                                                               \
    const strata_module_t strata_module_descriptor = {.abi = STRATA_ABI,                           \
                                                      .size = sizeof(strata_module_t),             \
                                                      .name = #module_name,                        \
                                                      .mpi = STRATA_MPI_FAMILY,                    \
                                                      __VA_ARGS__}

/* Offers `service`, usually a structure of functions, until exit. Call it in `open`. The signature
 * is any text that changes when the service's type does. */
STRATA_API strata_status_t strata_service_publish(strata_instance_t *self, const char *name,
                                                  const char *signature, const void *service);

/* Finds a service: the nearest one below `self` in its run of adjacent modules, else the nearest in
 * the chain. Fails with STRATA_ERR_NOT_FOUND, or STRATA_ERR_SIGNATURE if only the name matches; if
 * `open` returns that status, the user sees both signatures. */
STRATA_API strata_status_t strata_service_subscribe(strata_instance_t *self, const char *name,
                                                    const char *signature, const void **service);

/* Explains why `open` is about to fail, and returns STRATA_ERR_FAILED. The message gets the file
 * and line of the argument named `option`, or of the `module` line if that is NULL. */
STRATA_API strata_status_t strata_fail(strata_instance_t *self, const char *option,
                                       const char *format, ...) STRATA_PRINTF(3, 4);

/* Adds what to do about the last strata_fail. */
STRATA_API void strata_hint(strata_instance_t *self, const char *format, ...) STRATA_PRINTF(2, 3);

/* Prints a warning on stderr. Equal warnings of a job's ranks are printed once. */
STRATA_API void strata_warn(strata_instance_t *self, const char *format, ...) STRATA_PRINTF(2, 3);

/* The process's rank in the library's MPI_COMM_WORLD and that world's size, or -1 if unknown.
 * Before `start` they are what the launcher says. */
STRATA_API int strata_world_rank(void);
STRATA_API int strata_world_size(void);

/* Equal on all ranks of that world, and different for other worlds that run at the same time. 0 if
 * the launcher is not one that Strata knows. */
STRATA_API uint64_t strata_world_identity(void);

/* As the report gives it: "Open MPI 4.1.4". */
STRATA_API const char *strata_library_name(void);

STRATA_END_DECLS

#endif
