/* Finds the source file of a place, and the lines round it. */
#ifndef TOOL_REPORT_WRITERS_EXCERPT_H
#define TOOL_REPORT_WRITERS_EXCERPT_H

#include "tool/report/writers/view.h"

enum {
    EXCERPT_RADIUS = 5 /* at most */
};

typedef struct excerpt {
    /* The pool's, with tabs expanded, a common indentation removed, and long ones cut. */
    const char *lines[2 * EXCERPT_RADIUS + 1];
    size_t count;        /* 0 if there is nothing to show */
    uint32_t first;      /* the number of lines[0] */
    const char *caution; /* why the lines are lacking or may be others, or NULL */
} excerpt_t;

/* `place` may be NULL. */
excerpt_t excerpt_of(const view_t *view, const place_t *place, uint32_t radius);

/* The path of the place's file in the first of the view's folders that has it, or NULL. The caller
 * frees it. */
char *excerpt_find_in_folders(const view_t *view, const place_t *place);

/* The path at which the compiler saw the place's file. The caller frees it. */
char *excerpt_compiled_path(const place_t *place);

#endif
