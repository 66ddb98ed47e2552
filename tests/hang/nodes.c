/* Preloaded, gives Strata the host name in NODE_NAME, and leaves MPI the true one. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

int gethostname(char *name, size_t size)
{
    struct utsname system;
    Dl_info caller;
    const char *wanted = getenv("NODE_NAME");
    if (wanted == NULL || !dladdr(__builtin_return_address(0), &caller) ||
        strstr(caller.dli_fname, "libstrata") == NULL) {
        uname(&system);
        wanted = system.nodename;
    }
    snprintf(name, size, "%s", wanted);
    return 0;
}
