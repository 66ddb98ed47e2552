/* Prints the entry and exit of the program's calls, for bit 4 of PNMPI_DBGLEVEL. */
#include "pnmpi/runtime/runtime.h"

#include <strata/hook.h>

static strata_function_t originals[FUNCTIONS];

#define TRACER(name, result, parameters, call)                                                     \
    static result trace_##name(parameters)                                                         \
    {                                                                                              \
        PNMPI_Debug(PNMPI_DEBUG_CALL, "Entering %s\n", #name);                                     \
        result value = call;                                                                       \
        PNMPI_Debug(PNMPI_DEBUG_CALL, "Leaving %s\n", #name);                                      \
        return value;                                                                              \
    }

#define CALL(id, name, result, words)                                                              \
    TRACER(name, result, PARAMETERS(words), FORWARD(originals[id], result, words))
#define PASSAGE CALL
#define PCONTROL(id, name) TRACER(name, int, PCONTROL_PARAMETERS, PCONTROL_FORWARD(originals[id]))
#define UNDECLARED(id, name)
#include "pnmpi-calls.def"
#undef CALL
#undef PCONTROL

void pnmpi_library_trace(void)
{
    static const struct {
        const char *name;
        strata_function_t tracer;
    } tracers[FUNCTIONS] = {
#define CALL(id, name, ...) [id] = {#name, (strata_function_t)trace_##name},
#define PCONTROL(id, name) CALL(id, name, )
#include "pnmpi-calls.def"
    };
    for (int function = 0; function < FUNCTIONS; function++)
        if (tracers[function].name != NULL)
            strata_hook(tracers[function].name, STRATA_HOOK_IN(STRATA_OWNER_APPLICATION),
                        tracers[function].tracer, &originals[function]);
}
