/* Runs binutils on scratch files. */
#include "tool/prelink/work.h"

#include "record/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128
};

static char folder[PATH_MAX];

void work_fail(const char *hint, const char *format, ...)
{
    config_error_t error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof(error.text), format, arguments);
    va_end(arguments);
    config_hint(&error, "%s", hint);
    cli_fail(&error, EXIT_FAILURE);
}

static _Noreturn void fail_for_room(const char *path)
{
    work_fail("set TMPDIR to a directory with room", "cannot write %s: %s", path, strerror(errno));
}

static void remove_folder(void)
{
    scratch_remove(folder);
}

/* A cross compiler knows which binutils are its own. */
static const char *find_program(work_t *work, const char *variable, const char *name)
{
    const char *answer = getenv(variable);
    if (answer != NULL && answer[0] != '\0')
        return answer;
    const char *question = config_format(work->arena, "-print-prog-name=%s", name);
    if (work_try(work, work_command(work, work->driver, question, NULL), &answer) != 0)
        return name;
    answer = config_copy(work->arena, answer, strcspn(answer, "\n"));
    return access(answer, X_OK) == 0 && strchr(answer, '/') != NULL ? answer : name;
}

work_t work_begin(config_arena_t *arena, const char *driver)
{
    scratch_sweep(scratch_folder());
    if (!scratch_name(scratch_folder(), getpid(), "XXXXXX", folder) || mkdtemp(folder) == NULL)
        fail_for_room(scratch_folder());
    atexit(remove_folder);
    work_t work = {.arena = arena, .folder = folder, .driver = driver};
    work.ld = find_program(&work, "LD", "ld");
    work.objcopy = find_program(&work, "OBJCOPY", "objcopy");
    return work;
}

const char *work_path(work_t *work, const char *ending)
{
    return config_format(work->arena, "%s/%u%s", work->folder, ++work->files, ending);
}

FILE *work_create(const char *path)
{
    FILE *file = fopen(path, "we");
    if (file == NULL)
        fail_for_room(path);
    return file;
}

void work_close(FILE *file, const char *path)
{
    bool failed = ferror(file) != 0;
    if (fclose(file) != 0 || failed)
        fail_for_room(path);
}

config_names_t work_command(work_t *work, ...)
{
    config_names_t words = {0};
    va_list arguments;
    va_start(arguments, work);
    for (const char *word; (word = va_arg(arguments, const char *)) != NULL;)
        config_names_add(work->arena, &words, word);
    va_end(arguments);
    return words;
}

static _Noreturn void become(char *const *words, const char *log)
{
    int fd = log != NULL ? open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (fd >= 0) {
        dup2(fd, STDOUT_FILENO);
        dup2(fd, STDERR_FILENO);
        setenv("LC_ALL", "C", 1);
    }
    execvp(words[0], words);
    fprintf(stderr, "cannot run %s: %s\n", words[0], strerror(errno));
    _exit(EXIT_NOT_FOUND);
}

static const char *read_log(work_t *work, const char *log)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(log, "re");
    ssize_t length = file != NULL ? getdelim(&text, &capacity, '\0', file) : 0;
    const char *copy = length > 0 ? config_copy(work->arena, text, (size_t)length) : "";
    free(text);
    if (file != NULL)
        fclose(file);
    return copy;
}

int work_try(work_t *work, config_names_t command, const char **output)
{
    const char **words = config_allocate(work->arena, (command.count + 1) * sizeof(*words));
    const char *log = output != NULL ? work_path(work, ".log") : NULL;
    int status;
    memcpy(words, command.items, command.count * sizeof(*words));
    pid_t child = fork();
    if (child == 0)
        become((char *const *)words, log);
    if (child < 0 || waitpid(child, &status, 0) < 0)
        work_fail("try again", "cannot run %s: %s", words[0], strerror(errno));
    if (output != NULL)
        *output = read_log(work, log);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status);
}

void work_run(work_t *work, config_names_t command)
{
    const char *output;
    if (work_try(work, command, &output) != 0)
        work_fail("prelinking needs GNU binutils; LD and OBJCOPY name the programs to use",
                  "%s failed: %.*s", command.items[0], (int)strcspn(output, "\n"), output);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_name(void *name)
{
    (void)name;
}

/* objcopy refuses to give one name to two symbols at once, but does it in turns. */
void work_rename(work_t *work, const char *path, config_names_t renames)
{
    while (renames.count > 0) {
        config_names_t later = {0};
        void *given = NULL;
        const char *list = work_path(work, ".names");
        FILE *file = work_create(list);
        for (size_t i = 0; i < renames.count; i += 2) {
            if (tfind(renames.items[i + 1], &given, compare_names) != NULL) {
                config_names_add(work->arena, &later, renames.items[i]);
                config_names_add(work->arena, &later, renames.items[i + 1]);
            } else if (strcmp(renames.items[i], renames.items[i + 1]) != 0) {
                tsearch(renames.items[i + 1], &given, compare_names);
                fprintf(file, "%s %s\n", renames.items[i], renames.items[i + 1]);
            }
        }
        tdestroy(given, keep_name);
        work_close(file, list);
        work_run(work, work_command(work, work->objcopy, "--redefine-syms", list, path, NULL));
        renames = later;
    }
}

void work_mark(work_t *work, const char *path, const char *flag, config_names_t names)
{
    if (names.count == 0)
        return;
    const char *list = work_path(work, ".names");
    FILE *file = work_create(list);
    fprintf(file, "%s\n", config_join(work->arena, names, "\n"));
    work_close(file, list);
    work_run(work, work_command(work, work->objcopy, flag, list, path, NULL));
}
