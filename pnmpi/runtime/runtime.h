/* What the runtime, which exists once, offers the adapters, of which each tool has its own.
 *
 * A position is the row of routes that an XMPI_ call from there follows. An `adapter` of NULL is
 * the program, which has no position of its own. */
#ifndef PNMPI_RUNTIME_RUNTIME_H
#define PNMPI_RUNTIME_RUNTIME_H

#include "pnmpi/runtime/calls.h"

#include <pnmpi/debug_io.h>
#include <pnmpi/service.h>
#include <stdarg.h>
#include <stdnoreturn.h>

typedef const strata_function_t *pnmpi_row_t;

typedef struct pnmpi_adapter {
    pnmpi_row_t below; /* its layer's position, or pnmpi_nowhere; first, for the assembly */
    strata_instance_t *instance;
    strata_function_t *wrappers; /* the tool's own, by function */
    bool may_ask_caller;
    bool roams; /* it has used a service, so the thread's position counts, and not its layer's */
    bool moves; /* it has called ChangeStack */
    struct pnmpi_adapter *next;
} pnmpi_adapter_t;

/* The position of a thread that is in no tracked wrapper and in no hook. */
extern STRATA_API const strata_function_t pnmpi_nowhere[];
extern STRATA_API STRATA_THREAD_LOCAL pnmpi_row_t pnmpi_position;

/* By handle, where XMPI_X_NewStack starts. There are none until all layers are loaded. */
extern STRATA_API pnmpi_row_t *pnmpi_starts;
extern STRATA_API unsigned pnmpi_start_count;

/* Call it once, with `instance` set. It fills in `wrappers`, and in time `below`. */
STRATA_API void pnmpi_attach(pnmpi_adapter_t *adapter);

/* Where XMPI_X_NewStack goes, or XMPI_X for a negative handle. */
STRATA_API strata_function_t pnmpi_route(const pnmpi_adapter_t *adapter, int handle, int function);

/* The same for MPI_Init and its kin. */
STRATA_API strata_function_t pnmpi_route_passage(const pnmpi_adapter_t *adapter, int handle,
                                                 int function);

/* Where a plain MPI_X goes. */
STRATA_API strata_function_t pnmpi_route_again(const pnmpi_adapter_t *adapter, int function);

/* The handle of the position, or -1. */
STRATA_API int pnmpi_self(const pnmpi_adapter_t *adapter);

/* These do the work of the service functions, for the entry with that handle. */
STRATA_API PNMPI_status_t pnmpi_move(int handle);
STRATA_API PNMPI_status_t pnmpi_name_set(int handle, const char *name);
STRATA_API PNMPI_status_t pnmpi_name_find(const char *name, int *handle);
STRATA_API PNMPI_status_t pnmpi_stack_find(const char *name, int *handle);
STRATA_API PNMPI_status_t pnmpi_service_add(int handle, const PNMPI_Service_descriptor_t *service);
STRATA_API PNMPI_status_t pnmpi_service_find(int handle, const char *name, const char *signature,
                                             PNMPI_Service_descriptor_t *service);
STRATA_API PNMPI_status_t pnmpi_global_add(int handle, const PNMPI_Global_descriptor_t *global);
STRATA_API PNMPI_status_t pnmpi_global_find(int handle, const char *name, char signature,
                                            PNMPI_Global_descriptor_t *global);
STRATA_API PNMPI_status_t pnmpi_argument_find(int handle, const char *name, const char **value);
STRATA_API PNMPI_status_t pnmpi_pcontrol_get(int handle, int *flag);
STRATA_API void pnmpi_hook_next(int handle, const char *hook, bool inclusive);
STRATA_API const char *pnmpi_status_text(PNMPI_status_t status);
STRATA_API PNMPI_status_t pnmpi_caller_address(const pnmpi_adapter_t *adapter, void **address);
STRATA_API PNMPI_status_t pnmpi_caller_function(const pnmpi_adapter_t *adapter, void **address);

STRATA_API void pnmpi_say_debug(PNMPI_debug_level_t level, const char *format, va_list arguments);
STRATA_API void pnmpi_say_warning(const char *format, va_list arguments);
STRATA_API noreturn void pnmpi_say_error(const char *prefix, const char *function, int line,
                                         const char *format, va_list arguments);

/* libpnmpi defines these, so they are missing if Strata came in by its own name. */
STRATA_API __attribute__((weak)) const char *pnmpi_library_language(void);
STRATA_API __attribute__((weak)) void pnmpi_library_trace(void);

#endif
