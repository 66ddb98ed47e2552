/* PnMPI's service and message functions: each tells the runtime who is asking. */
#include "pnmpi/adapter/adapter.h"

static int self(void)
{
    return pnmpi_self(adapter_get());
}

/* From now on the tool's code may run at another's position. The core has seen the import of the
 * function that calls this, so it keeps the thread's position up to date for this tool. */
static void roam(bool moves)
{
    pnmpi_adapter_t *adapter = adapter_get();
    if (adapter != NULL && !adapter->roams)
        adapter->roams = true;
    if (adapter != NULL && moves && !adapter->moves)
        adapter->moves = true;
}

PNMPI_status_t PNMPI_Service_RegisterModule(const char *name)
{
    return pnmpi_name_set(self(), name);
}

PNMPI_status_t PNMPI_Service_GetModuleByName(const char *name, PNMPI_modHandle_t *handle)
{
    return pnmpi_name_find(name, handle);
}

PNMPI_status_t PNMPI_Service_GetModuleSelf(PNMPI_modHandle_t *handle)
{
    int found = self();
    if (found < 0)
        return PNMPI_NOMODULE;
    *handle = found;
    return PNMPI_SUCCESS;
}

PNMPI_status_t PNMPI_Service_GetStackByName(const char *name, PNMPI_modHandle_t *handle)
{
    return pnmpi_stack_find(name, handle);
}

PNMPI_status_t PNMPI_Service_ChangeStack(PNMPI_modHandle_t stack)
{
    roam(true);
    return pnmpi_move(stack);
}

PNMPI_status_t PNMPI_Service_RegisterService(const PNMPI_Service_descriptor_t *service)
{
    int handle = self();
    roam(false);
    return pnmpi_service_add(handle, service);
}

PNMPI_status_t PNMPI_Service_GetServiceByName(PNMPI_modHandle_t handle, const char *name,
                                              const char *sig, PNMPI_Service_descriptor_t *service)
{
    roam(false);
    return pnmpi_service_find(handle, name, sig, service);
}

PNMPI_status_t PNMPI_Service_RegisterGlobal(const PNMPI_Global_descriptor_t *global)
{
    return pnmpi_global_add(self(), global);
}

PNMPI_status_t PNMPI_Service_GetGlobalByName(PNMPI_modHandle_t handle, const char *name, char sig,
                                             PNMPI_Global_descriptor_t *global)
{
    return pnmpi_global_find(handle, name, sig, global);
}

PNMPI_status_t PNMPI_Service_GetArgument(PNMPI_modHandle_t handle, const char *name,
                                         const char **value)
{
    return pnmpi_argument_find(handle, name, value);
}

const char *PNMPI_Service_GetArgumentSelf(const char *name)
{
    const char *value = NULL;
    pnmpi_argument_find(self(), name, &value);
    return value;
}

PNMPI_status_t PNMPI_Service_GetPcontrol(PNMPI_modHandle_t handle, int *flag)
{
    return pnmpi_pcontrol_get(handle, flag);
}

int PNMPI_Service_GetPcontrolSelf(void)
{
    int flag = 0;
    pnmpi_pcontrol_get(self(), &flag);
    return flag;
}

void PNMPI_Service_CallHook(const char *hook)
{
    pnmpi_hook_next(self(), hook, false);
}

void PNMPI_Service_CallHook_NewStack(const char *hook, PNMPI_modHandle_t stack)
{
    pnmpi_hook_next(stack >= 0 ? stack : self(), hook, stack >= 0);
}

const char *PNMPI_Service_strerror(PNMPI_status_t status)
{
    return pnmpi_status_text(status);
}

void pnmpi_print_debug(PNMPI_debug_level_t level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pnmpi_say_debug(level, format, arguments);
    va_end(arguments);
}

void pnmpi_print_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pnmpi_say_warning(format, arguments);
    va_end(arguments);
}

void pnmpi_print_error(const char *prefix, const char *function, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pnmpi_say_error(prefix, function, line, format, arguments);
}
