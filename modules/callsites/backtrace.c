/* Unwinds with libunwind, which is twenty times as fast, or else with the compiler's unwinder. */
#include "backtrace.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <strata/peril.h>
#include <sys/auxv.h>
#include <unwind.h>

typedef struct walk {
    void **frames;
    int count, capacity;
} walk_t;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    walk_t *walk = argument;
    if (walk->count == walk->capacity)
        return _URC_END_OF_STACK;
    walk->frames[walk->count++] = (void *)_Unwind_GetIP(context);
    return _URC_NO_REASON;
}

static void walk_slowly(void *walk)
{
    _Unwind_Backtrace(add_frame, walk);
}

static int (*unwinder)(void **frames, int capacity);

static void walk_quickly(void *argument)
{
    walk_t *walk = argument;
    walk->count = unwinder(walk->frames, walk->capacity);
}

/* Privately, as libunwind also defines the functions through which C++ throws. */
static void open_libunwind(void)
{
    /* A static program would load it with a second C library, in which it crashes. */
    if (getauxval(AT_BASE) == 0)
        return;
    void *library = dlopen("libunwind.so.8", RTLD_LAZY | RTLD_LOCAL);
    void *function = library != NULL ? dlsym(library, "unw_backtrace") : NULL;
    if (function != NULL)
        unwinder = (int (*)(void **, int))function;
    else
        dlerror(); /* or the program would find our failure there */
}

int backtrace_take(void **frames, int capacity)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_libunwind);
    /* At a fault on a damaged stack, only the compiler's keeps the frames that it has found. */
    walk_t walk = {frames, 0, capacity};
    if (unwinder == NULL || !strata_attempt(walk_quickly, &walk))
        strata_attempt(walk_slowly, &walk);
    return walk.count;
}
