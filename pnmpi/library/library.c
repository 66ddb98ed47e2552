/* What libpnmpi adds to the runtime: a caller that is no module, and the banner. */
#include "pnmpi/adapter/adapter.h"

#include <dlfcn.h>
#include <execinfo.h>

enum {
    FRAMES_MAX = 4096 /* a few for each layer */
};

pnmpi_adapter_t *adapter_get(void)
{
    return NULL;
}

/* Called from within MPI's initialisation, so a Fortran binding is on the stack if it was used. */
const char *pnmpi_library_language(void)
{
    static void *frames[FRAMES_MAX];
    Dl_info binding, frame;
    void *init = dlsym(RTLD_DEFAULT, "pmpi_init_");
    if (init == NULL || dladdr(init, &binding) == 0)
        return "C";
    for (int i = backtrace(frames, FRAMES_MAX); i-- > 0;)
        if (dladdr(frames[i], &frame) != 0 && frame.dli_fbase == binding.dli_fbase)
            return "Fortran";
    return "C";
}
