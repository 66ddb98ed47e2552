/* Finds the files of modules, tools and presets. */
#include "config/locate.h"

#include "config/names.h"
#include "config/words.h"
#include "patcher/mpi_family.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const config_mpi_families[] = {"mpich", "openmpi", NULL};

static bool has_type(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

const char *config_absolute(config_arena_t *arena, const char *folder, const char *path)
{
    const char *home = getenv("HOME");
    if (config_starts_with(path, "~/") && home != NULL && home[0] == '/')
        return config_format(arena, "%s%s", home, path + 1);
    if (path[0] == '/')
        return config_copy(arena, path, strlen(path));

    /* Links stay unresolved, since a tool's $ORIGIN is the folder that it was named in. */
    char working[PATH_MAX];
    if (folder == NULL)
        folder = getcwd(working, sizeof(working)) != NULL ? working : ".";
    while (config_starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    return config_format(arena, "%s%s%s", folder, config_ends_with(folder, "/") ? "" : "/", path);
}

const char *config_folder_of(config_arena_t *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash == NULL)
        return ".";
    return config_copy(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *config_base_name(config_arena_t *arena, const char *path)
{
    const char *name = basename(path);
    for (const char *end = name; (end = strstr(end, ".so")) != NULL; end++)
        if (end[3] == '\0' || end[3] == '.')
            return config_copy(arena, name, (size_t)(end - name));
    return config_ends_with(name, ".a") ? config_copy(arena, name, strlen(name) - 2) : name;
}

static const char *family_folder(config_arena_t *arena, const config_request_t *request,
                                 const char *family)
{
    return config_absolute(arena, NULL,
                           config_format(arena, "%s/lib/strata/%s", request->prefix, family));
}

static const char *preset_folder(config_arena_t *arena, const config_request_t *request)
{
    return config_absolute(arena, NULL,
                           config_format(arena, "%s/share/strata/presets", request->prefix));
}

const char *config_builtin_folder(config_arena_t *arena, const config_request_t *request)
{
    if (request->mpi != NULL)
        return family_folder(arena, request, request->mpi);
    for (const char *const *family = config_mpi_families; *family != NULL; family++)
        if (has_type(family_folder(arena, request, *family), S_IFDIR))
            return family_folder(arena, request, *family);
    return family_folder(arena, request, config_mpi_families[0]);
}

static config_names_t module_folders(config_arena_t *arena, const config_request_t *request)
{
    config_names_t folders = config_split(arena, getenv("PNMPI_LIB_PATH"), ":");
    config_names_add(arena, &folders, config_builtin_folder(arena, request));
    config_names_add(arena, &folders,
                     config_format(arena, "%s/lib/pnmpi-modules", request->prefix));
    for (size_t i = 0; i < folders.count; i++)
        folders.items[i] = config_absolute(arena, NULL, folders.items[i]);
    return folders;
}

/* With the suffix first: a program or a folder often has the same name as the tool beside it. */
static const char *find_library(config_arena_t *arena, const config_request_t *request,
                                const char *path, bool also_as_it_is)
{
    const char *archive = config_format(arena, "%s.a", path);
    if (request->link_archive != NULL && has_type(archive, S_IFREG))
        return archive;
    const char *suffixed = config_format(arena, "%s.so", path);
    if (has_type(suffixed, S_IFREG))
        return suffixed;
    return also_as_it_is && has_type(path, S_IFREG) ? path : NULL;
}

static const char *find_by_name(config_arena_t *arena, const config_request_t *request,
                                const char *name)
{
    config_names_t folders = module_folders(arena, request);
    const char *path = NULL;
    for (size_t i = 0; i < folders.count && path == NULL; i++)
        path = find_library(arena, request, config_format(arena, "%s/%s", folders.items[i], name),
                            strstr(name, ".so") != NULL || config_ends_with(name, ".a"));
    return path;
}

static const char *find_by_path(config_arena_t *arena, const config_request_t *request,
                                const char *name, const char *beside)
{
    const char *path = find_library(arena, request, config_absolute(arena, beside, name), true);
    return path != NULL ? path
                        : find_library(arena, request, config_absolute(arena, NULL, name), true);
}

static config_location_t locate_installed(config_arena_t *arena, const config_request_t *request,
                                          const char *name)
{
    const char *path = find_by_name(arena, request, name);
    if (path != NULL)
        return (config_location_t){CONFIG_BY_NAME, name, path};
    path = config_format(arena, "%s/%s.conf", preset_folder(arena, request), name);
    if (strchr(name, '/') == NULL && has_type(path, S_IFREG))
        return (config_location_t){CONFIG_PRESET, name, path};
    return (config_location_t){.kind = CONFIG_MISSING};
}

static config_location_t locate_exactly(config_arena_t *arena, const config_request_t *request,
                                        const char *name, const char *beside)
{
    config_location_t installed = locate_installed(arena, request, name);
    bool clearly_a_path = name[0] == '/' || name[0] == '.' || name[0] == '~';
    if (installed.kind != CONFIG_MISSING && !clearly_a_path)
        return installed;
    const char *path = find_by_path(arena, request, name, beside);
    return path != NULL ? (config_location_t){CONFIG_BY_PATH, name, path} : installed;
}

config_location_t config_locate(config_arena_t *arena, const config_request_t *request,
                                const char *name, const char *beside)
{
    config_location_t location = locate_exactly(arena, request, name, beside);
    /* An odd blank is far more often a slip of the editor than part of the file's name. */
    const char *tidy = config_words_tidy(arena, name);
    if (location.kind == CONFIG_MISSING)
        location = locate_exactly(arena, request, tidy, beside);
    if (location.kind == CONFIG_MISSING && strchr(name, '/') == NULL)
        location = locate_installed(arena, request, config_lower_case(arena, tidy));
    return location;
}

/* Adds the folder's entries that end with the suffix, without it. */
static void list_folder(config_arena_t *arena, const char *folder, const char *suffix,
                        config_names_t *names)
{
    DIR *directory = opendir(folder);
    if (directory == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        if (entry->d_name[0] != '.' && config_ends_with(entry->d_name, suffix))
            config_names_add(
                arena, names,
                config_copy(arena, entry->d_name, strlen(entry->d_name) - strlen(suffix)));
    }
    closedir(directory);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static config_names_t sorted(config_arena_t *arena, config_names_t names)
{
    config_names_t unique = {0};
    if (names.count > 0)
        qsort(names.items, names.count, sizeof(*names.items), compare_names);
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(names.items[i - 1], names.items[i]) != 0)
            config_names_add(arena, &unique, names.items[i]);
    return unique;
}

config_names_t config_module_names(config_arena_t *arena, const config_request_t *request)
{
    config_names_t folders = module_folders(arena, request);
    config_names_t names = {0};
    for (size_t i = 0; i < folders.count; i++)
        list_folder(arena, folders.items[i], ".so", &names);
    return sorted(arena, names);
}

config_names_t config_preset_names(config_arena_t *arena, const config_request_t *request)
{
    config_names_t names = {0};
    list_folder(arena, preset_folder(arena, request), ".conf", &names);
    return sorted(arena, names);
}

static bool fail_for_path(config_arena_t *arena, const char *name, const char *beside,
                          config_origin_t origin, config_error_t *error)
{
    const char *path = config_absolute(arena, beside, name);
    struct stat status;
    const char *cause = stat(path, &status) != 0  ? strerror(errno)
                        : S_ISDIR(status.st_mode) ? "it is a directory"
                                                  : "it is not a regular file";
    config_fail(error, origin, "cannot use the tool '%s': %s", name, cause);

    config_names_t neighbours = {0};
    list_folder(arena, config_folder_of(arena, path), ".so", &neighbours);
    const char *nearest =
        config_names_nearest(sorted(arena, neighbours), config_base_name(arena, name));
    if (nearest != NULL)
        return config_hint(error, "did you mean '%.*s%s.so'?", (int)(basename(name) - name), name,
                           nearest);
    if (strchr(name, '$') != NULL)
        return config_hint(error, "variables are not expanded; write the path out, or put its "
                                  "folder in PNMPI_LIB_PATH");
    return config_hint(error, "check the path; Strata looked for %s", path);
}

static bool is_built_for_another_mpi(config_arena_t *arena, const config_request_t *request,
                                     const char *name, config_origin_t origin,
                                     config_error_t *error)
{
    if (request->mpi == NULL)
        return false;
    for (const char *const *family = config_mpi_families; *family != NULL; family++) {
        const char *folder = family_folder(arena, request, *family);
        if (find_library(arena, request, config_absolute(arena, folder, name), false) == NULL)
            continue;
        config_fail(error, origin,
                    "Strata's module '%s' was built for %s, but not for %s, which "
                    "the program uses",
                    name, mpi_family_title(*family), mpi_family_title(request->mpi));
        config_hint(error, "build and install Strata again with MPICC= set to the program's mpicc");
        return true;
    }
    return false;
}

bool config_locate_fail(config_arena_t *arena, const config_request_t *request, const char *name,
                        const char *beside, config_origin_t origin, config_error_t *error)
{
    if (strchr(name, '/') != NULL || strstr(name, ".so") != NULL)
        return fail_for_path(arena, name, beside, origin, error);
    if (is_built_for_another_mpi(arena, request, name, origin, error))
        return false;

    config_fail(error, origin, "unknown module '%s'", name);
    config_names_t pieces = config_split(arena, name, " ,;");
    if (pieces.count > 1 &&
        config_locate(arena, request, pieces.items[0], beside).kind != CONFIG_MISSING)
        return config_hint(error, origin.line > 0 ? "write one module per line, and its options on "
                                                    "'argument' lines below it"
                                                  : "separate the names with commas");

    config_names_t known = config_module_names(arena, request);
    list_folder(arena, preset_folder(arena, request), ".conf", &known);
    list_folder(arena, beside != NULL ? beside : ".", ".so", &known);
    if (config_names_nearest(known, name) != NULL)
        return config_suggest(error, name, known, "modules");
    return config_hint(error, "`strata modules` lists the modules and presets; for a tool, give "
                              "its path or put its folder in PNMPI_LIB_PATH");
}

const char *config_usual_file(config_arena_t *arena)
{
    static const char *const places[] = {
        ".pnmpi.conf",   ".pnmpi-conf",   ".pnmpi_conf", "~/.pnmpi.conf",
        "~/.pnmpi-conf", "~/.pnmpi_conf", NULL};
    for (const char *const *place = places; *place != NULL; place++) {
        const char *path = config_absolute(arena, NULL, *place);
        /* A dangling link is a mistake to report, and no reason to look further. */
        struct stat status;
        if (lstat(path, &status) == 0)
            return path;
    }
    return NULL;
}
