/* Reads a text file in whichever encoding an editor saved it. */
#ifndef CONFIG_TEXT_H
#define CONFIG_TEXT_H

#include "config/arena.h"
#include "config/plan.h"

enum {
    CONFIG_FILE_LIMIT = 1 << 20,
    CONFIG_LINE_LIMIT = 8192
};

/* Gives the file's lines in UTF-8, without their ends. */
bool config_text_read(config_arena_t *arena, const char *path, config_names_t *lines,
                      config_error_t *error);

/* Decodes the character at `*text`, in a string, and steps past it. A byte that is not UTF-8 is
 * taken as Windows-1252. */
uint32_t config_text_next(const char **text);

#endif
