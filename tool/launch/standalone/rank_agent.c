/* Open MPI 4 starts each rank through this program, which restores the variables that `strata run`
 * sent under OMPI_ names and then becomes the rank. */
#include "tool/launch/variables.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What this node's shell or the job's own flags have set is kept. Lists get ours too. */
static bool restore(const char *name, const char *value)
{
    const char *present = getenv(name);
    if (present == NULL || present[0] == '\0')
        return setenv(name, value, 1) == 0;
    bool is_list = strcmp(name, "LD_PRELOAD") == 0 || strcmp(name, "LD_LIBRARY_PATH") == 0 ||
                   strcmp(name, "GLIBC_TUNABLES") == 0;
    if (!is_list || strstr(present, value) != NULL)
        return true;

    char *list;
    bool ours_first = strcmp(name, "LD_PRELOAD") == 0;
    if (asprintf(&list, "%s:%s", ours_first ? value : present, ours_first ? present : value) < 0)
        return false;
    bool done = setenv(name, list, 1) == 0;
    free(list);
    return done;
}

static bool restore_all(void)
{
    /* setenv adds at the end, so places stay valid while the array moves. */
    for (size_t i = 0; environ[i] != NULL; i++) {
        const char *equals = strchr(environ[i], '=');
        if (equals == NULL || strncmp(environ[i], LAUNCH_CARRIER, strlen(LAUNCH_CARRIER)) != 0)
            continue;
        const char *start = environ[i] + strlen(LAUNCH_CARRIER);
        char *name = strndup(start, (size_t)(equals - start));
        bool restored = name != NULL && restore(name, equals + 1);
        free(name);
        if (!restored)
            return false;
    }
    return true;
}

static void execute_from(const char *folders, char **command)
{
    while (folders != NULL && *folders != '\0') {
        char *path;
        size_t length = strcspn(folders, ":");
        if (length > 0 && asprintf(&path, "%.*s/%s", (int)length, folders, command[0]) >= 0) {
            execv(path, command);
            free(path);
        }
        folders += length + (folders[length] == ':');
    }
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("strata: error: rank-agent is for Open MPI to run; use `strata run`\n", stderr);
        return 2;
    }
    if (restore_all()) {
        /* As mpirun does: in the folders of --path, in PATH, and in the working directory. */
        bool bare = strchr(argv[1], '/') == NULL;
        execute_from(bare ? getenv("OMPI_exec_path") : NULL, argv + 1);
        execvp(argv[1], argv + 1);
        execute_from(bare ? "." : NULL, argv + 1);
    }
    int error = errno;
    fprintf(stderr, "strata: error: cannot run '%s': %s\n", argv[1], strerror(error));
    return error == ENOENT ? 127 : 126;
}
