/* Expands the application's frames, and puts one frame in the place of each run of others: the
 * function that the application called. */
#include "tool/report/methods/stacks/samples.h"

#include "tool/report/base/heap.h"
#include "tool/report/symbols/function_name.h"

#include <string.h>
#include <sys/param.h>

/* Frames that are not the application's. */
typedef struct stretch {
    const raw_frame_t *first;
    const raw_frame_t *end;
} stretch_t;

static bool ends_stretch(const raw_frame_t *frame)
{
    return raw_frame_is_own(frame) || frame->kind == STRATA_FRAME_GAP;
}

static const raw_frame_t *first_of(stretch_t stretch, strata_frame_kind_t kind)
{
    for (const raw_frame_t *frame = stretch.first; frame < stretch.end; frame++)
        if (frame->kind == kind)
            return frame;
    return NULL;
}

static const char *mpi_callee(stretch_t stretch, pool_t *pool)
{
    for (const raw_frame_t *frame = stretch.first; frame < stretch.end; frame++) {
        const char *name = mpi_function_of(frame->symbol, true, pool);
        if (name != NULL)
            return name;
    }
    return NULL;
}

/* "std::vector::at" for "std::vector<int, std::allocator<int> >::at" */
static char *drop_arguments(char *name)
{
    char *kept = name;
    const char *at = name;
    for (int depth = 0; *at != '\0' && (depth > 0 || strncmp(at, "operator", 8) != 0); at++) {
        depth += *at == '<';
        if (depth == 0)
            *kept++ = *at;
        depth -= depth > 0 && *at == '>';
    }
    memmove(kept, at, strlen(at) + 1);
    return name;
}

static place_t runtime_callee(const raw_frame_t *frame, pool_t *pool)
{
    if (frame->symbol == NULL)
        return (place_t){.object = pool_bytes(pool, frame->object->path, frame->object->path_size)};
    const char *name = pool_take(pool, drop_arguments(function_name_of_symbol(frame->symbol)));
    /* glibc's inner names, and its variants for each processor */
    static const char *const variants[] = {"_avx", "_evex", "_sse", "_ssse", "_fma", "_erms"};
    name += strncmp(name, "__GI_", 5) == 0 ? 5 : 0;
    name += strspn(name, "_");
    size_t length = strlen(name);
    for (size_t i = 0; i < sizeof(variants) / sizeof(*variants); i++) {
        const char *suffix = strstr(name, variants[i]);
        length = suffix != NULL ? MIN(length, (size_t)(suffix - name)) : length;
    }
    return (place_t){.function = pool_bytes(pool, name, length)};
}

static void push(trace_t *trace, const place_t *place, const raw_frame_t *raw, bool is_region)
{
    HEAP_PUSH(trace->frames, trace->count) =
        (frame_shown_t){place, (size_t)(raw - trace->raw), is_region};
}

static void add_own(trace_t *trace, const raw_frame_t *frame, const char *call, symbols_t *symbols)
{
    for (const inlined_t *inlined = symbols_frames(symbols, frame->object, frame->offset, call);
         inlined->place != NULL; inlined++) {
        /* The second is a PMPI wrapper within the program. */
        if (!inlined->place->application || inlined->place->function == call)
            continue;
        /* clang makes two functions of one region. */
        const frame_shown_t *last = trace->count > 0 ? &trace->frames[trace->count - 1] : NULL;
        if (inlined->is_region && last != NULL && last->is_region &&
            last->raw + 1 >= (size_t)(frame - trace->raw))
            trace->count--;
        push(trace, inlined->place, frame, inlined->is_region);
    }
}

static bool has_word(const char *name, const char *word)
{
    return name != NULL && strstr(name, word) != NULL;
}

static void add_stretch(trace_t *trace, stretch_t stretch, const char *call, symbols_t *symbols)
{
    pool_t *pool = symbols_pool(symbols);
    const raw_frame_t *runtime = first_of(stretch, STRATA_FRAME_RUNTIME);
    bool in_mpi = call != NULL || first_of(stretch, STRATA_FRAME_MPI) != NULL;
    const raw_frame_t *openmp = first_of(stretch, STRATA_FRAME_OPENMP);
    bool in_openmp = !in_mpi && openmp != NULL;
    place_t place = {0};
    if (in_mpi)
        place.function = call != NULL ? call : pool_text(pool, "MPI");
    else if (!in_openmp && runtime != NULL)
        place = runtime_callee(runtime, pool);
    if (place.function != NULL || place.object != NULL)
        push(trace, symbols_intern(symbols, place), stretch.first, false);

    trace->in_region |= in_openmp;
    if (stretch.end == trace->raw + trace->raw_count) {
        trace->callee = place.function;
        trace->in_mpi = in_mpi;
        trace->in_openmp = in_openmp && !has_word(openmp->symbol, "omp_get_");
        trace->wants_lock =
            in_openmp ? has_word(openmp->symbol, "_lock") || has_word(openmp->symbol, "critical")
                      : has_word(place.function, "lock") && !has_word(place.function, "clock");
    }
}

/* Skips what comes before the application, and the interpreter, whose frames say nothing. */
static const raw_frame_t *begin(trace_t *trace, symbols_t *symbols)
{
    const raw_frame_t *frame = trace->raw, *end = frame + trace->raw_count;
    for (const raw_frame_t *inner = end; inner-- > frame;) {
        if (inner->kind == STRATA_FRAME_PYTHON) {
            trace_add_script(trace, symbols);
            return inner + 1;
        }
    }
    while (frame < end && !raw_frame_is_own(frame) && frame->kind != STRATA_FRAME_MPI)
        trace->is_worker |= frame++->kind == STRATA_FRAME_OPENMP;
    trace->in_region = trace->is_worker;
    return frame;
}

/* A thread that sleeps in a library without lines is that library's helper. */
static bool is_of_interest(const trace_t *trace)
{
    if ((trace->flags & (STRATA_THREAD_MAIN | STRATA_THREAD_FAILED)) != 0)
        return true;
    bool own = false,
         plain = trace->is_worker || trace->in_mpi || (trace->flags & STRATA_THREAD_ASLEEP) == 0;
    for (size_t i = 0; i < trace->count; i++) {
        const frame_shown_t *frame = &trace->frames[i];
        own |= frame->place->application != 0;
        plain |= frame->place->file != NULL || trace->raw[frame->raw].kind == STRATA_FRAME_PROGRAM;
    }
    return own && plain;
}

void trace_resolve(trace_t *trace, symbols_t *symbols, const char *known_call)
{
    pool_t *pool = symbols_pool(symbols);
    if (trace->raw_count == 0) {
        trace->is_shown = is_of_interest(trace);
        return;
    }
    const raw_frame_t *end = trace->raw + trace->raw_count;
    for (const raw_frame_t *frame = begin(trace, symbols); frame < end;) {
        stretch_t stretch = {frame + ends_stretch(frame), frame + ends_stretch(frame)};
        while (stretch.end < end && !ends_stretch(stretch.end))
            stretch.end++;
        const char *call =
            stretch.end == end && known_call != NULL ? known_call : mpi_callee(stretch, pool);
        if (raw_frame_is_own(frame))
            add_own(trace, frame, call != NULL ? call : "", symbols);
        else if (frame->kind == STRATA_FRAME_GAP)
            push(trace, symbols_intern(symbols, (place_t){.function = pool_text(pool, "...")}),
                 frame, false);
        if (stretch.first < stretch.end)
            add_stretch(trace, stretch, call, symbols);
        frame = stretch.end;
    }
    trace->is_shown = is_of_interest(trace);
}
