/* How PnMPI's modules find their arguments, their stacks and one another.
 *
 * A handle is the number of a `module` or `stack` line, from 0. "Self" is the thread's position:
 * the module whose wrapper or hook is running, so a service acts for the module that called it.
 * Outputs are set only on success. Any thread may call these functions. */
#ifndef PNMPI_SERVICE_H
#define PNMPI_SERVICE_H

#include <pnmpi/attributes.h>

/* Both count the final NUL. */
#define PNMPI_SERVICE_NAMELEN 30
#define PNMPI_SERVICE_SIGLEN 20

/* For PNMPI_Service_CallHook: the hook that is running. */
#define PNMPI_HOOK_SAME __func__

STRATA_BEGIN_DECLS

typedef int PNMPI_modHandle_t;

/* Modules assign and call these without a cast. */
#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif
typedef int (*PNMPI_Service_Fct_t)();
#pragma GCC diagnostic pop

typedef enum pnmpi_status {
    PNMPI_SUCCESS = 0,
    PNMPI_FAILURE = -1,
    PNMPI_NOMEM = -2,
    PNMPI_NOMODULE = -3,
    PNMPI_NOSERVICE = -4,
    PNMPI_NOGLOBAL = -5,
    PNMPI_SIGNATURE = -6,
    PNMPI_NOARG = -7,
    PNMPI_NOSTACK = -8,
    PNMPI_NOT_IMPLEMENTED = -128
} PNMPI_status_t;

/* A signature is any text, compared exactly; by custom a letter for each parameter. */
typedef struct PNMPI_Service_descriptor_d {
    char name[PNMPI_SERVICE_NAMELEN];
    char sig[PNMPI_SERVICE_SIGLEN];
    PNMPI_Service_Fct_t fct;
} PNMPI_Service_descriptor_t;

/* By custom the signature is the name of the member of `addr` in use. */
typedef struct PNMPI_Global_descriptor_d {
    char name[PNMPI_SERVICE_NAMELEN];
    char sig;
    union {
        char *c;
        short *s;
        int *i;
        unsigned int *u;
        long *l;
        double *d;
        float *f;
        void **p;
    } addr;
} PNMPI_Global_descriptor_t;

/* Gives self the name that GetModuleByName finds. It is cut to 255 bytes. */
STRATA_API PNMPI_status_t PNMPI_Service_RegisterModule(const char *name);

/* The first module of any stack that has registered this name, else PNMPI_NOMODULE. */
STRATA_API PNMPI_status_t PNMPI_Service_GetModuleByName(const char *name,
                                                        PNMPI_modHandle_t *handle);

STRATA_API PNMPI_status_t PNMPI_Service_GetModuleSelf(PNMPI_modHandle_t *handle);

/* The handle after that of the `stack` line, else PNMPI_NOSTACK. */
STRATA_API PNMPI_status_t PNMPI_Service_GetStackByName(const char *name, PNMPI_modHandle_t *handle);

/* Moves the position until the running wrapper or hook returns. An MPI_ call then starts there, and
 * an XMPI_ call one further down. */
STRATA_API PNMPI_status_t PNMPI_Service_ChangeStack(PNMPI_modHandle_t stack);

/* The descriptor is copied. Of those with equal name and signature, the newest is found. */
STRATA_API PNMPI_status_t PNMPI_Service_RegisterService(const PNMPI_Service_descriptor_t *service);
STRATA_API PNMPI_status_t PNMPI_Service_RegisterGlobal(const PNMPI_Global_descriptor_t *global);

/* PNMPI_NOMODULE for a bad handle, PNMPI_NOSERVICE or PNMPI_NOGLOBAL for an unknown name, and
 * PNMPI_SIGNATURE if only the name matches. */
STRATA_API PNMPI_status_t PNMPI_Service_GetServiceByName(PNMPI_modHandle_t handle, const char *name,
                                                         const char *sig,
                                                         PNMPI_Service_descriptor_t *service);
STRATA_API PNMPI_status_t PNMPI_Service_GetGlobalByName(PNMPI_modHandle_t handle, const char *name,
                                                        char sig,
                                                        PNMPI_Global_descriptor_t *global);

/* The value lives until exit. PNMPI_NOMODULE or PNMPI_NOARG; NULL from the second. */
STRATA_API PNMPI_status_t PNMPI_Service_GetArgument(PNMPI_modHandle_t handle, const char *name,
                                                    const char **value);
STRATA_API const char *PNMPI_Service_GetArgumentSelf(const char *name);

/* The entry's `pcontrol` setting, 0 or 1. */
STRATA_API PNMPI_status_t PNMPI_Service_GetPcontrol(PNMPI_modHandle_t handle, int *flag);
STRATA_API int PNMPI_Service_GetPcontrolSelf(void);

/* Where the program made the MPI call that is under way, and the function that it called. NULL
 * outside a call. */
STRATA_API PNMPI_status_t PNMPI_Service_GetReturnAddress(void **address);
STRATA_API PNMPI_status_t PNMPI_Service_GetFunctionAddress(void **address);

/* Calls `void hook(void)` in the first module that has it, and in no other: below self, or from
 * `stack` on, to the end of that stack. */
STRATA_API void PNMPI_Service_CallHook(const char *hook);
STRATA_API void PNMPI_Service_CallHook_NewStack(const char *hook, PNMPI_modHandle_t stack);

STRATA_API const char *PNMPI_Service_strerror(PNMPI_status_t status);

STRATA_END_DECLS

#endif
