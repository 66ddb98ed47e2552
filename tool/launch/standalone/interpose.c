/* Preloads tools that also wrap the C library, but into MPI programs only. In a shell or a launcher
 * such a tool would fail on its MPI symbols, or take that process for the program.
 *
 * Only the loader can put a library before libc, so an MPI program is started once more, with the
 * tools in LD_PRELOAD. This library is initialised before all others, libc included: no constructor
 * runs twice, and neither `environ` nor malloc may be used. */
#include "patcher/mpi_family.h"
#include "tool/launch/variables.h"

#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="

/* Put before the original entry of LD_PRELOAD while the program starts again. */
#define SAVED "STRATA_SAVED_"

static char **find_entry(char **environment, const char *start)
{
    while (*environment != NULL && strncmp(*environment, start, strlen(start)) != 0)
        environment++;
    return environment;
}

static int is_mpi_library(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return mpi_family_of_library(basename(object->dlpi_name)) != NULL;
}

/* Returns only if that fails. */
static void start_again(char **argv, char **environment, char **preload, char **tools)
{
    char program[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", program, sizeof(program) - 1);
    const char *self = strstr(*preload, LAUNCH_INTERPOSER);
    if (length <= 0 || self == NULL)
        return;
    program[length] = '\0';

    const char *rest = self + strlen(LAUNCH_INTERPOSER);
    char extended[strlen(*preload) + strlen(*tools) + 1];
    char *end = mempcpy(extended, *preload, (size_t)(rest - *preload));
    stpcpy(stpcpy(stpcpy(end, ":"), strchr(*tools, '=') + 1), rest);
    char saved[sizeof(SAVED) + strlen(*preload)];
    stpcpy(stpcpy(saved, SAVED), *preload);

    size_t count = 0;
    while (environment[count] != NULL)
        count++;
    char *changed[count + 2];
    memcpy(changed, environment, count * sizeof(*changed));
    changed[preload - environment] = extended;
    changed[count] = saved;
    changed[count + 1] = NULL;
    execve(program, argv, changed);
}

__attribute__((constructor)) static void interpose(int argc, char **argv, char **environment)
{
    (void)argc;
    char **preload = find_entry(environment, PRELOAD);
    char **tools = find_entry(environment, LAUNCH_LIBC_TOOLS "=");
    char **saved = find_entry(environment, SAVED PRELOAD);
    if (*preload == NULL || *tools == NULL)
        return;

    if (*saved != NULL) {
        /* The tools are loaded. The program's children must not inherit them. The spare entry
         * becomes a twin, since some programs find the auxiliary vector by counting entries. */
        *preload = *saved + strlen(SAVED);
        *saved = *tools;
    } else if (getauxval(AT_BASE) != 0 && dl_iterate_phdr(is_mpi_library, NULL) != 0) {
        /* AT_BASE is 0 if the loader was run by name, and then the arguments have been shifted. */
        start_again(argv, environment, preload, tools);
    }
}
