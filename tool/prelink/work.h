/* The scratch folder in which prelinking runs the linker and its kin. Any failure ends the command
 * with a message. */
#ifndef PRELINK_WORK_H
#define PRELINK_WORK_H

#include "tool/cli.h"

#include <stdio.h>

typedef struct work {
    config_arena_t *arena;
    const char *folder;
    const char *driver; /* the first word of the user's link command */
    const char *ld;
    const char *objcopy;
    unsigned files;
} work_t;

/* The folder is removed at exit. */
work_t work_begin(config_arena_t *arena, const char *driver);

_Noreturn void work_fail(const char *hint, const char *format, ...) STRATA_PRINTF(2, 3);

/* The path of a new file with this ending. */
const char *work_path(work_t *work, const char *ending);

FILE *work_create(const char *path);
void work_close(FILE *file, const char *path);

/* A command from these words, which end with NULL. */
config_names_t work_command(work_t *work, ...) __attribute__((sentinel));

/* Returns the command's exit status. With `output`, gathers what it prints, untranslated. */
int work_try(work_t *work, config_names_t command, const char **output);

/* The same for one that has to succeed. */
void work_run(work_t *work, config_names_t command);

/* Changes the symbols of an object or archive. `renames` holds pairs of an old and a new name; any
 * number of old ones may get the same. */
void work_rename(work_t *work, const char *path, config_names_t renames);

/* Applies an objcopy flag that takes a file of names, such as --localize-symbols. */
void work_mark(work_t *work, const char *path, const char *flag, config_names_t names);

#endif
