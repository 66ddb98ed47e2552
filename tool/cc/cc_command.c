/* The real compiler preprocesses each source, a helper on libclang finds its allocation sites, and
 * the command then runs as it was given. Only its status counts. */
#include "tool/cc/cc_command.h"

#include "tool/cc/compile_line.h"
#include "tool/cc/section.h"
#include "tool/report/base/heap.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/site_table.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

const char cc_help[] =
    "Usage: strata cc [--verbose] [--] COMPILER ARGUMENT...\n"
    "Runs a C or C++ compile command, and adds the type of each allocation site to its output,\n"
    "for the module `types`. The code stays the same. A command with no -g option gets -g.\n\n"
    "  --verbose   say what was added to each file, or why nothing was\n\n"
    "Examples:\n"
    "  strata cc mpicc -O2 -g app.c -o app\n"
    "  make CC='strata cc mpicc' CXX='strata cc mpicxx'\n"
    "  cmake -DCMAKE_C_COMPILER_LAUNCHER='strata;cc' ..\n";

typedef struct table {
    char *text; /* NULL if the source could not be read */
    size_t size;
} table_t;

static bool verbose;

static int wait_for(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return W_EXITCODE(EXIT_FAILURE, 0);
    return status;
}

/* Returns a file in memory that holds the command's output, or -1 if it failed. */
static int capture(char **command, int input)
{
    int output = memfd_create("strata-cc", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    pid_t child;
    if (output < 0)
        return -1;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!verbose)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool done = posix_spawnp(&child, command[0], &actions, NULL, command, environ) == 0 &&
                wait_for(child) == 0;
    posix_spawn_file_actions_destroy(&actions);
    if (done)
        return output;
    close(output);
    return -1;
}

static table_t make_table(compile_line_t *line, const source_t *source, char *finder)
{
    char *preprocess[] = {"-E", "-w", "-x", source->language, source->path, NULL};
    memcpy(&line->bare[line->bare_count], preprocess, sizeof(preprocess));
    int text = capture(line->bare, -1);
    if (text < 0)
        return (table_t){NULL, 0};

    char **command = heap_zeroed((line->dialect_count + 4) * sizeof(char *));
    memcpy(mempcpy(command, (char *[]){finder, source->path, source->language}, 3 * sizeof(char *)),
           line->dialect, line->dialect_count * sizeof(char *));
    int found = capture(command, text);
    free(command);
    close(text);
    if (found < 0)
        return (table_t){NULL, 0};

    off_t size = lseek(found, 0, SEEK_END);
    table_t table = {heap_zeroed((size_t)(size > 0 ? size : 0) + 1), 0};
    if (size > 0 && pread(found, table.text, (size_t)size, 0) == size)
        table.size = (size_t)size;
    close(found);
    return table;
}

static void add_table(const compile_line_t *line, const source_t *source, const table_t *table)
{
    char *output = compile_line_output(line, source);
    const char *problem =
        table->text == NULL ? "its source could not be parsed"
        : table->size == 0  ? "its source has no allocation site"
                            : section_append(output, STRATA_SITE_SECTION, table->text, table->size);
    if (verbose && problem != NULL)
        fprintf(stderr, "strata cc: %s gets no types from %s: %s\n", output, source->path, problem);
    else if (verbose)
        fprintf(stderr, "strata cc: %s has the types of %s\n", output, source->path);
    free(output);
}

static int fail_to_run(const char *compiler, int error)
{
    fprintf(stderr, "strata: error: cannot run %s: %s\n", compiler, strerror(error));
    return error == ENOENT ? 127 : 126;
}

static int compile(compile_line_t *line, char **command, size_t count, char *finder)
{
    table_t *tables = heap_zeroed(line->source_count * sizeof(table_t));
    /* First, so that the real command overwrites whatever else the preprocessor may write. */
    for (size_t i = 0; i < line->source_count; i++)
        tables[i] = make_table(line, &line->sources[i], finder);

    char **words = heap_zeroed((count + 2) * sizeof(char *));
    memcpy(words, command, count * sizeof(char *));
    words[count] = line->chooses_debugging ? NULL : "-g";
    pid_t child;
    int error = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
    int status = error == 0 ? wait_for(child) : W_EXITCODE(fail_to_run(words[0], error), 0);
    for (size_t i = 0; i < line->source_count; i++) {
        if (status == 0)
            add_table(line, &line->sources[i], &tables[i]);
        free(tables[i].text);
    }
    free(words);
    free(tables);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int cc_command(const cli_t *cli)
{
    static const struct option flags[] = {{"verbose", no_argument, NULL, 'v'}, {0}};
    while (cli_next_flag(cli, flags, true) != CLI_DONE)
        verbose = true;
    if (optind >= cli->argc)
        cli_fail_usage(cli, "no compile command is given");
    char **command = cli->argv + optind;
    size_t count = (size_t)(cli->argc - optind);
    compile_line_t line = compile_line_read(command, count);
    char *finder = heap_format("%s/libexec/strata/find-sites", cli->prefix);
    int status;
    if (line.obstacle == NULL && access(finder, X_OK) == 0) {
        signal(SIGCHLD, SIG_DFL);
        status = compile(&line, command, count, finder);
    } else {
        if (line.obstacle == NULL)
            fputs("strata: warning: cc adds no types, as Strata was built without libclang\n",
                  stderr);
        else if (verbose)
            fprintf(stderr, "strata cc: no types are added: %s\n", line.obstacle);
        execvp(command[0], command);
        status = fail_to_run(command[0], errno);
    }
    free(finder);
    compile_line_free(&line);
    return status;
}
