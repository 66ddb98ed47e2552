/* Preloaded, puts the clocks that the module `model` reads ahead by an hour for each unit in the
 * last character of NODE_NAME. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now)
{
    Dl_info caller;
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    const char *node = getenv("NODE_NAME");
    if (node != NULL && (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) &&
        dladdr(__builtin_return_address(0), &caller) &&
        strstr(basename(caller.dli_fname), "model") != NULL)
        now->tv_sec += 3600L * (node[strlen(node) - 1] - '0');
    return result;
}
