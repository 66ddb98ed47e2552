/* Recognises the parts of the command that `strata run` was given. */
#include "tool/launch/command_line.h"

#include "config/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_among(const char *word, const char *const *table)
{
    while (*table != NULL && strcmp(*table, word) != 0)
        table++;
    return *table != NULL;
}

bool command_line_is_flag(const char *word, const char *const *flags)
{
    return word[0] == '-' && is_among(word + (word[1] == '-' ? 2 : 1), flags);
}

static bool is_launcher(const char *word)
{
    static const char *const others[] = {"srun",  "orterun", "prterun", "prun",
                                         "aprun", "jsrun",   "oshrun",  NULL};
    const char *name = basename(word);
    return config_starts_with(name, "mpirun") || config_starts_with(name, "mpiexec") ||
           is_among(name, others);
}

bool command_line_submits(config_names_t command)
{
    static const char *const submitters[] = {"sbatch", "qsub", "bsub", NULL};
    return is_among(basename(command.items[0]), submitters);
}

/* Commands that run another, which is among their arguments. */
static bool is_wrapper(const char *word)
{
    static const char *const wrappers[] = {"env",     "time",    "timeout", "nice",     "nohup",
                                           "stdbuf",  "taskset", "numactl", "valgrind", "setsid",
                                           "setarch", "salloc",  "perf",    NULL};
    return is_among(basename(word), wrappers);
}

int command_line_launcher(config_names_t command)
{
    size_t searched = is_wrapper(command.items[0]) ? command.count : 1;
    for (size_t i = 0; i < searched; i++)
        if (strchr(command.items[i], '=') == NULL && is_launcher(command.items[i]))
            return (int)i;
    return -1;
}

bool command_line_spreads(config_names_t command)
{
    static const char *const host_flags[] = {"f",        "H",           "host", "hosts",
                                             "hostfile", "machinefile", NULL};
    int launcher = command_line_launcher(command);
    if (launcher < 0)
        return false;
    for (size_t i = (size_t)launcher; i < command.count; i++)
        if (command_line_is_flag(command.items[i], host_flags))
            return true;
    return !config_starts_with(basename(command.items[launcher]), "mpi");
}

static bool is_executable_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 0111) != 0;
}

static bool is_program(config_arena_t *arena, const char *word)
{
    config_names_t folders = config_split(arena, getenv("PATH"), ":");
    for (size_t i = 0; i < folders.count && strchr(word, '/') == NULL; i++)
        if (is_executable_file(config_format(arena, "%s/%s", folders.items[i], word)))
            return true;
    return is_executable_file(word);
}

const char *command_line_program(config_arena_t *arena, config_names_t command)
{
    /* Only the flags whose values may be the names of programs matter. */
    static const char *const with_two[] = {"mca",  "gmca", "prtemca", "pmixmca",
                                           "genv", "env",  NULL};
    static const char *const with_one[] = {
        "launcher", "launcher-exec", "bootstrap",   "f", "host", "hosts",
        "H",        "hostfile",      "machinefile", "J", "p",    NULL};
    for (size_t i = 0; i < command.count; i++) {
        const char *word = command.items[i];
        if (command_line_is_flag(word, with_two))
            i += i + 1 < command.count && strchr(command.items[i + 1], '=') != NULL ? 1 : 2;
        else if (command_line_is_flag(word, with_one))
            i++;
        else if (!is_launcher(word) && !is_wrapper(word) && is_program(arena, word))
            return word;
    }
    return command.items[0];
}
