/* What a command line of gcc, clang or an MPI's wrapper asks for. */
#ifndef TOOL_CC_COMPILE_LINE_H
#define TOOL_CC_COMPILE_LINE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct source {
    char *path;
    char *language; /* "c" or "c++" */
} source_t;

typedef struct compile_line {
    const char *obstacle; /* why it can get no table, or NULL */
    bool links;
    bool chooses_debugging; /* it has a -g option of any kind */
    const char *output;     /* or NULL */
    source_t *sources;
    size_t source_count;

    /* The command with no input, no output and no action; and of its options, those that bear on
     * the grammar and on layouts. Both have room for 8 more words, and end with NULL. */
    char **bare, **dialect;
    size_t bare_count, dialect_count;
} compile_line_t;

compile_line_t compile_line_read(char **command, size_t count);
void compile_line_free(compile_line_t *line);

/* The file that will hold a source's code. The caller frees it. */
char *compile_line_output(const compile_line_t *line, const source_t *source);

#endif
