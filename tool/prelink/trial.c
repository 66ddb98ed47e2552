/* Links the program once without the chain, and has the linker say where it found MPI. */
#include "tool/prelink/trial.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const landmarks[1 + TRIAL_BINDINGS] = {"PMPI_Init", "pmpi_init_",
                                                          "pmpi_init_f08_", "pmpir_init_f08_"};

static const char *const tool_signs[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize"};

/* Linkers write "[ld: ]FILE[(MEMBER)]: [shared |lazy ]definition of NAME". */
static const char *file_in_line(config_arena_t *arena, const char *line, const char *name)
{
    const char *ending = config_format(arena, "definition of %s", name);
    const char *found = strstr(line, ending);
    const char *colon = strrchr(line, ':');
    if (found == NULL || found[strlen(ending)] != '\0' || colon == NULL)
        return NULL;
    char *path = config_copy(arena, line, (size_t)(colon - line));
    if (colon > line && colon[-1] == ')' && strrchr(path, '(') != NULL)
        *strrchr(path, '(') = '\0';
    while (access(path, R_OK) != 0 && strstr(path, ": ") != NULL)
        path = strstr(path, ": ") + 2;
    return access(path, R_OK) == 0 ? path : NULL;
}

static const char *file_defining(config_arena_t *arena, const char *output, const char *name)
{
    config_names_t lines = config_split(arena, output, "\n");
    const char *path = NULL;
    for (size_t i = 0; i < lines.count && path == NULL; i++)
        path = file_in_line(arena, lines.items[i], name);
    return path;
}

static void add_binding(config_arena_t *arena, trial_t *trial, const char *path)
{
    for (size_t i = 0; i < trial->binding_count; i++)
        if (strcmp(trial->bindings[i].path, path) == 0)
            return;
    trial->bindings[trial->binding_count++] = (binding_t){path, symbols_read(arena, path)};
}

static void show_without_traces(config_arena_t *arena, const char *output)
{
    config_names_t lines = config_split(arena, output, "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (strstr(lines.items[i], ": definition of ") == NULL &&
            strstr(lines.items[i], ": reference to ") == NULL)
            fprintf(stderr, "%s\n", lines.items[i]);
}

/* Its wrappers would clash with the chain's, or be hidden by them. */
static void refuse_other_tools(config_arena_t *arena, const char *output, const char *library)
{
    config_names_t lines = config_split(arena, output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        for (size_t k = 0; k < sizeof(tool_signs) / sizeof(tool_signs[0]); k++) {
            const char *path = file_in_line(arena, lines.items[i], tool_signs[k]);
            if (path != NULL && strcmp(path, library) != 0)
                work_fail("take it off the link command, and name its archive or object file in "
                          "the configuration",
                          "%s wraps %s, so it is a tool", path, tool_signs[k]);
        }
    }
}

static bool strips(const char *word)
{
    return strcmp(word, "-s") == 0 || strcmp(word, "-Wl,-s") == 0 ||
           strcmp(word, "-Wl,--strip-all") == 0;
}

trial_t trial_link(work_t *work, config_names_t command)
{
    const char *program = work_path(work, ".trial");
    const char *output;
    /* The program may call a tool's own functions, which are not there yet. */
    config_names_t words = work_command(work, command.items[0], NULL);
    for (size_t i = 1; i < command.count; i++) {
        if (strcmp(command.items[i], "-o") == 0)
            i++;
        else if (!strips(command.items[i]))
            config_names_add(work->arena, &words, command.items[i]);
    }
    /* With its relocations, the program keeps the names of what it lacks. */
    config_names_add(work->arena, &words, "-Wl,--unresolved-symbols=ignore-all,--emit-relocs");
    for (size_t i = 0; i <= TRIAL_BINDINGS; i++)
        config_names_add(work->arena, &words,
                         config_format(work->arena, "-Wl,-u,%s,-y,%s", landmarks[i], landmarks[i]));
    for (size_t i = 0; i < sizeof(tool_signs) / sizeof(tool_signs[0]); i++)
        config_names_add(work->arena, &words,
                         config_format(work->arena, "-Wl,-y,%s", tool_signs[i]));
    config_names_add(work->arena, &words, "-o");
    config_names_add(work->arena, &words, program);
    if (work_try(work, words, &output) != 0) {
        show_without_traces(work->arena, output);
        work_fail("make it work without Strata first", "the link command fails by itself");
    }

    const char *library = file_defining(work->arena, output, landmarks[0]);
    if (library == NULL)
        work_fail("give the command that links the program, such as `mpicc app.o -o app`",
                  "the command links no MPI library");
    refuse_other_tools(work->arena, output, library);
    trial_t trial = {.library = symbols_read(work->arena, library),
                     .program = symbols_read(work->arena, program)};
    trial.family = symbols_define(trial.library, "ompi_mpi_comm_world") ? "openmpi" : "mpich";
    for (size_t i = 1; i <= TRIAL_BINDINGS; i++) {
        const char *path = file_defining(work->arena, output, landmarks[i]);
        if (path != NULL)
            add_binding(work->arena, &trial, path);
    }
    return trial;
}
