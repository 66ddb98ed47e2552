/* A user's OpenMP tool, which says that it was started. */
#include <stddef.h>
#include <stdio.h>

typedef struct tool {
    int (*initialize)(void);
    void (*finalize)(void);
    void *data;
} tool_t;

static int initialize(void)
{
    return puts("the tool runs") >= 0;
}

static void finalize(void)
{
}

tool_t *ompt_start_tool(void)
{
    static tool_t tool = {initialize, finalize, NULL};
    return &tool;
}
