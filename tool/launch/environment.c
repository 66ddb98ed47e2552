/* Puts a plan into this process's environment, for the job to inherit. */
#include "tool/launch/environment.h"

#include "config/locate.h"
#include "config/names.h"
#include "tool/launch/awkward.h"
#include "tool/launch/variables.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TLS_TUNABLE "glibc.rtld.optional_static_tls="

enum {
    TLS_DEFAULT = 512, /* what glibc sets aside unless told */
    TLS_SLACK = 4096,  /* for the tools' own libraries, and MPI's plug-ins */
};

void environment_set(const cli_t *cli, const char *name, const char *value)
{
    if ((value != NULL ? setenv(name, value, 1) : unsetenv(name)) != 0)
        longjmp(cli->arena->exhausted, 1);
}

void environment_append(const cli_t *cli, const char *name, const char *separator, const char *item)
{
    const char *list = getenv(name);
    if (list != NULL && list[0] != '\0')
        item = config_format(cli->arena, "%s%s%s", list, separator, item);
    environment_set(cli, name, item);
}

config_names_t environment_names(const cli_t *cli, const char *start)
{
    config_names_t names = {0};
    for (char **entry = environ; *entry != NULL; entry++)
        if (config_starts_with(*entry, start) && strchr(*entry, '=') != NULL)
            config_names_add(cli->arena, &names,
                             config_copy(cli->arena, *entry, strcspn(*entry, "=")));
    return names;
}

static void need(const cli_t *cli, config_names_t *needed, const char *name)
{
    if (config_names_find(*needed, name) < 0)
        config_names_add(cli->arena, needed, name);
}

/* LD_PRELOAD splits at spaces and has no escapes, so such a library goes by its bare name. */
static const char *preload_name(const cli_t *cli, const char *path, config_names_t *needed)
{
    config_error_t error;
    config_origin_t origin = {path, 0};
    if (access(path, R_OK) != 0) {
        config_fail(&error, origin, "%s", strerror(errno));
        config_hint(&error, "the installation is incomplete; move or copy its whole folder");
        cli_fail(&error, EXIT_FAILURE);
    }
    if (strpbrk(path, ": ") == NULL)
        return path;
    if (strpbrk(path, ":;") != NULL || strchr(basename(path), ' ') != NULL) {
        config_fail(&error, origin, "the dynamic loader cannot preload a file with this path");
        config_hint(&error, "move it to a path with no ':' or ';', and no space in the last part");
        cli_fail(&error, EXIT_FAILURE);
    }
    const char *folder = config_folder_of(cli->arena, path);
    if (config_names_find(config_split(cli->arena, getenv("LD_LIBRARY_PATH"), ":"), folder) < 0)
        environment_append(cli, "LD_LIBRARY_PATH", ":", folder);
    need(cli, needed, "LD_LIBRARY_PATH");
    return basename(path);
}

static const char *own_library(const cli_t *cli, const char *name, config_names_t *needed)
{
    return preload_name(cli, config_format(cli->arena, "%s/lib/%s", cli->prefix, name), needed);
}

static void export_preload(const cli_t *cli, config_names_t libc_tools, config_names_t *needed)
{
    config_names_t libraries = {0};
    config_names_add(cli->arena, &libraries, own_library(cli, LAUNCH_LIBRARY, needed));
    environment_set(cli, LAUNCH_LIBC_TOOLS, NULL);
    if (libc_tools.count > 0)
        config_names_add(cli->arena, &libraries, own_library(cli, LAUNCH_INTERPOSER, needed));
    for (size_t i = 0; i < libc_tools.count; i++)
        environment_append(cli, LAUNCH_LIBC_TOOLS, ":",
                           preload_name(cli, libc_tools.items[i], needed));

    config_names_t earlier = config_split(cli->arena, getenv("LD_PRELOAD"), ": ");
    for (size_t i = 0; i < earlier.count; i++) {
        const char *name = basename(earlier.items[i]);
        if (!config_starts_with(name, LAUNCH_LIBRARY) && strcmp(name, LAUNCH_INTERPOSER) != 0)
            config_names_add(cli->arena, &libraries, earlier.items[i]);
    }
    environment_set(cli, "LD_PRELOAD", config_join(cli->arena, libraries, ":"));
    need(cli, needed, "LD_PRELOAD");
}

static void export_tls(const cli_t *cli, size_t size, config_names_t *needed)
{
    if (size <= TLS_DEFAULT)
        return;
    config_names_t tunables = config_split(cli->arena, getenv("GLIBC_TUNABLES"), ":");
    size_t reserve = 0;
    for (size_t i = 0; i < tunables.count; i++)
        if (config_starts_with(tunables.items[i], TLS_TUNABLE))
            reserve = strtoul(tunables.items[i] + strlen(TLS_TUNABLE), NULL, 0);
    /* What the user set aside was for something else. The last setting wins. */
    environment_append(cli, "GLIBC_TUNABLES", ":",
                       config_format(cli->arena, TLS_TUNABLE "%zu", reserve + size + TLS_SLACK));
    need(cli, needed, "GLIBC_TUNABLES");
}

/* AddressSanitizer stops a program in which any library is preloaded before its own. */
static void export_sanitizer_option(const cli_t *cli, config_names_t *needed)
{
    const char *options = getenv("ASAN_OPTIONS");
    if (options == NULL || strstr(options, "verify_asan_link_order") == NULL)
        environment_append(cli, "ASAN_OPTIONS", ":", "verify_asan_link_order=0");
    need(cli, needed, "ASAN_OPTIONS");
}

/* Every rank reads the file again, in another process and perhaps on another node. */
static const char *shared_file(const cli_t *cli, const char *file)
{
    char real[PATH_MAX];
    struct stat status;
    bool is_descriptor = config_starts_with(file, "/dev/") || config_starts_with(file, "/proc/");
    if (stat(file, &status) == 0 && !S_ISFIFO(status.st_mode) && realpath(file, real) != NULL)
        return config_absolute(cli->arena, NULL, is_descriptor ? real : file);

    config_error_t error;
    config_fail(&error, (config_origin_t){file, 0},
                "the ranks cannot read a configuration from a pipe");
    config_hint(&error, "save it in a file that every node can read");
    cli_fail(&error, EXIT_FAILURE);
}

static void export_search_path(const cli_t *cli)
{
    config_names_t folders = config_split(cli->arena, getenv("PNMPI_LIB_PATH"), ":");
    for (size_t i = 0; i < folders.count; i++)
        folders.items[i] = config_absolute(cli->arena, NULL, folders.items[i]);
    environment_set(cli, "PNMPI_LIB_PATH",
                    folders.count > 0 ? config_join(cli->arena, folders, ":") : NULL);
}

config_names_t environment_export(const cli_t *cli, const config_plan_t *plan)
{
    config_names_t needed = {0};
    awkward_t awkward = awkward_inspect(cli->arena, plan);
    export_preload(cli, awkward.libc_tools, &needed);
    export_tls(cli, awkward.static_tls, &needed);
    export_sanitizer_option(cli, &needed);
    export_search_path(cli);
    environment_set(cli, "STRATA_WITH", plan->with);
    environment_set(cli, "STRATA_SET", plan->set);
    environment_set(cli, "PNMPI_CONF", plan->file != NULL ? shared_file(cli, plan->file) : NULL);

    need(cli, &needed, "STRATA_OUT");
    for (const char *const *start = (const char *[]){"STRATA_", "PNMPI_", NULL}; *start; start++) {
        config_names_t names = environment_names(cli, *start);
        for (size_t i = 0; i < names.count; i++)
            need(cli, &needed, names.items[i]);
    }
    return needed;
}
