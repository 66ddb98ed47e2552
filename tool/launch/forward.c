/* Makes MPI launchers pass variables to all ranks. A script may start any of them, so the
 * environment is prepared for all. */
#include "tool/launch/forward.h"

#include "config/names.h"
#include "tool/launch/command_line.h"
#include "tool/launch/environment.h"
#include "tool/launch/variables.h"

#include <stdlib.h>
#include <string.h>

#define FORK_AGENT "OMPI_MCA_orte_fork_agent"
#define ENV_LIST "OMPI_MCA_mca_base_env_list"
#define HARVESTED "PMIX_MCA_pmdl_ompi_include_envars"

typedef struct forwarding {
    const cli_t *cli;
    config_names_t names;
    config_names_t command;
    size_t first; /* the launcher's first argument; past the end if none is in sight */
} forwarding_t;

/* Open MPI 5 forwards whatever matches these patterns. */
static void prepare_open_mpi_5(const forwarding_t *forwarding)
{
    const cli_t *cli = forwarding->cli;
    if (getenv(HARVESTED) == NULL)
        environment_set(cli, HARVESTED, "OMPI_*,OPAL_*");
    environment_append(cli, HARVESTED, ",", config_join(cli->arena, forwarding->names, ","));
}

/* If a listed variable's value holds '=', Open MPI 4 exports that value as an assignment, and not
 * the variable. So such a variable is also listed through one that holds its own assignment. */
static config_names_t env_list_items(const forwarding_t *forwarding)
{
    const cli_t *cli = forwarding->cli;
    config_names_t items = {0};
    for (size_t i = 0; i < forwarding->names.count; i++) {
        const char *name = forwarding->names.items[i];
        const char *value = getenv(name);
        config_names_add(cli->arena, &items, name);
        if (value == NULL || strchr(value, '=') == NULL)
            continue;
        const char *holder = config_format(cli->arena, "OMPI_STRATA_ASSIGN_%s", name);
        environment_set(cli, holder, config_format(cli->arena, "%s=%s", name, value));
        config_names_add(cli->arena, &items, holder);
    }
    return items;
}

/* The internal list is what a tuning file's -x lines fill. It goes with -x, unlike the public one,
 * but not with the public one. */
static void extend_env_list(forwarding_t *forwarding)
{
    const cli_t *cli = forwarding->cli;
    const char *separator = getenv(ENV_LIST "_delimiter");
    separator = separator != NULL ? separator : ";";
    config_names_t items = env_list_items(forwarding);
    const char *list = config_join(cli->arena, items, separator);
    const char **words = forwarding->command.items;
    for (size_t i = forwarding->first; i + 1 < forwarding->command.count; i++) {
        if (strcmp(words[i], "mca_base_env_list") == 0) {
            words[i + 1] = config_format(cli->arena, "%s%s%s", words[i + 1], separator, list);
            return;
        }
    }
    if (getenv(ENV_LIST) != NULL)
        environment_append(cli, ENV_LIST, separator, list);
    else
        environment_append(cli, ENV_LIST "_internal", ";", config_join(cli->arena, items, ";"));
}

/* Open MPI 4 refuses -x together with mca_base_env_list, and a script or a site's files may use
 * either. So the variables travel under OMPI_ names, and an agent restores them before each rank.
 */
static void prepare_open_mpi_4(forwarding_t *forwarding)
{
    const cli_t *cli = forwarding->cli;
    config_names_t stale = environment_names(cli, LAUNCH_CARRIER);
    for (size_t i = 0; i < stale.count; i++)
        environment_set(cli, stale.items[i], NULL);

    /* The agent's path passes through a remote shell, and is then split at spaces. */
    if (strpbrk(cli->prefix, " \t\n\"$`\\") != NULL) {
        extend_env_list(forwarding);
        return;
    }
    for (size_t i = 0; i < forwarding->names.count; i++) {
        const char *name = forwarding->names.items[i];
        environment_set(cli, config_format(cli->arena, LAUNCH_CARRIER "%s", name), getenv(name));
    }
    const char *theirs = getenv(FORK_AGENT);
    environment_set(cli, FORK_AGENT,
                    config_format(cli->arena, "%s/libexec/strata/rank-agent%s%s", cli->prefix,
                                  theirs != NULL ? " " : "", theirs != NULL ? theirs : ""));
}

/* Slurm's list is ALL, NONE or NIL, or names, or ALL and names. */
static const char *extend_export(const forwarding_t *forwarding, const char *list)
{
    static const char *const nothing[] = {"NONE", "NIL", NULL};
    config_arena_t *arena = forwarding->cli->arena;
    const char *names = config_join(arena, forwarding->names, ",");
    if (config_names_find(config_split(arena, list, ","), "ALL") >= 0)
        return list;
    if (config_names_find(config_names_of(nothing), list) >= 0)
        return names;
    const char *theirs = strstr(config_format(arena, ",%s", list), ",LD_PRELOAD=");
    list = config_format(arena, "%s,%s", list, names);
    if (theirs == NULL)
        return list;
    /* The last entry for a name wins. */
    theirs = strchr(theirs, '=') + 1;
    return config_format(arena, "%s,LD_PRELOAD=%s:%.*s", list, getenv("LD_PRELOAD"),
                         (int)strcspn(theirs, ","), theirs);
}

static void prepare_slurm(forwarding_t *forwarding)
{
    static const char *const variables[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV", NULL};
    for (const char *const *name = variables; *name != NULL; name++) {
        const char *list = getenv(*name);
        if (list != NULL && list[0] != '\0')
            environment_set(forwarding->cli, *name, extend_export(forwarding, list));
    }

    const char **words = forwarding->command.items;
    if (strcmp(basename(words[forwarding->first - 1]), "srun") != 0)
        return;
    const char *program = command_line_program(forwarding->cli->arena, forwarding->command);
    for (size_t i = forwarding->first; i < forwarding->command.count && words[i] != program; i++) {
        if (strcmp(words[i - 1], "--export") == 0)
            words[i] = extend_export(forwarding, words[i]);
        else if (config_starts_with(words[i], "--export="))
            words[i] = config_format(forwarding->cli->arena, "--export=%s",
                                     extend_export(forwarding, strchr(words[i], '=') + 1));
    }
}

/* A launcher's flag that gives LD_PRELOAD a value would replace ours. */
static void merge_preloads(forwarding_t *forwarding)
{
    static const char *const setters[] = {"x", "env", "genv", NULL};
    config_arena_t *arena = forwarding->cli->arena;
    const char **words = forwarding->command.items;
    for (size_t i = forwarding->first; i + 2 < forwarding->command.count; i++) {
        if (!command_line_is_flag(words[i], setters))
            continue;
        if (config_starts_with(words[i + 1], "LD_PRELOAD="))
            words[i + 1] = config_format(arena, "LD_PRELOAD=%s:%s", getenv("LD_PRELOAD"),
                                         strchr(words[i + 1], '=') + 1);
        else if (strcmp(words[i + 1], "LD_PRELOAD") == 0 && !config_ends_with(words[i], "-x"))
            words[i + 2] = config_format(arena, "%s:%s", getenv("LD_PRELOAD"), words[i + 2]);
    }
}

/* Hydra forwards everything, unless one of its flags says otherwise. -genv overrides them all. */
static void prepare_hydra(forwarding_t *forwarding)
{
    static const char *const limits[] = {"genvnone", "genvlist", "envnone", "envlist", NULL};
    config_arena_t *arena = forwarding->cli->arena;
    config_names_t given = forwarding->command;
    bool limited = false;
    for (size_t i = forwarding->first; i < given.count; i++)
        limited |= command_line_is_flag(given.items[i], limits);
    if (!limited)
        return;

    forwarding->command = (config_names_t){0};
    for (size_t i = 0; i < given.count; i++) {
        for (size_t j = 0; i == forwarding->first && j < forwarding->names.count; j++) {
            const char *name = forwarding->names.items[j];
            config_names_add(arena, &forwarding->command, "-genv");
            config_names_add(arena, &forwarding->command, name);
            config_names_add(arena, &forwarding->command, getenv(name));
        }
        config_names_add(arena, &forwarding->command, given.items[i]);
    }
}

config_names_t forward_variables(const cli_t *cli, config_names_t names, config_names_t command)
{
    int launcher = command_line_launcher(command);
    forwarding_t forwarding = {cli, names, command,
                               launcher >= 0 ? (size_t)launcher + 1 : command.count};
    prepare_open_mpi_5(&forwarding);
    prepare_open_mpi_4(&forwarding);
    prepare_slurm(&forwarding);
    merge_preloads(&forwarding);
    prepare_hydra(&forwarding);
    return forwarding.command;
}
