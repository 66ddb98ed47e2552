/* Tells the application's own frames from others in the same binary, and from libraries that only
 * MPI has called. */
#include "tool/report/methods/stacks/samples.h"

#include "tool/report/base/heap.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static bool starts_with(const char *text, const char *start)
{
    return text != NULL && strncmp(text, start, strlen(start)) == 0;
}

/* mpi_allreduce_, pmpi_allreduce_f08_, ompi_allreduce_f */
static const char *from_fortran(const char *symbol, pool_t *pool)
{
    symbol += symbol[0] == 'p' || symbol[0] == 'o';
    if (!starts_with(symbol, "mpi_") || !islower((unsigned char)symbol[4]))
        return NULL;
    const char *name = symbol + 4, *end = strstr(name, "_f08");
    size_t length = end != NULL ? (size_t)(end - name) : strlen(name);
    if (end == NULL && name[length - 1] != '_' && strcmp(name + length - 2, "_f") != 0)
        return NULL;
    length -= end == NULL && name[length - 1] == 'f';
    while (name[length - 1] == '_')
        length--;
    return pool_format(pool, "MPI_%c%.*s", toupper(name[0]), (int)length - 1, name + 1);
}

const char *mpi_function_of(const char *symbol, bool fortran, pool_t *pool)
{
    if (symbol == NULL)
        return NULL;
    /* A prelinked layer's functions have a prefix. */
    const char *name = starts_with(symbol, "strata_") ? strstr(symbol, "MPI") : symbol;
    name += starts_with(name, "PMPI");
    const char *rest = starts_with(name, "MPI_")    ? name + 4
                       : starts_with(name, "MPIX_") ? name + 5
                                                    : NULL;
    if (rest != NULL && isupper((unsigned char)rest[0]) && !isupper((unsigned char)rest[1]))
        return pool_bytes(pool, name, strcspn(name, ".@"));
    return fortran ? from_fortran(symbol, pool) : NULL;
}

/* Whether one of the frames at the address is the application's, and has a line. */
static bool is_own(const raw_frame_t *frame, symbols_t *symbols, bool with_line)
{
    for (const inlined_t *inlined = symbols_frames(symbols, frame->object, frame->offset, "");
         inlined->place != NULL; inlined++)
        if (inlined->place->application && (!with_line || inlined->place->file != NULL))
            return true;
    return false;
}

static bool is_strata(const raw_frame_t *frame, symbols_t *symbols)
{
    const char *file = symbols_frames(symbols, frame->object, frame->offset, "")->place->file;
    return starts_with(frame->symbol, "strata_") ||
           (file != NULL && fnmatch("modules/*/*.c", file, FNM_PATHNAME) == 0);
}

typedef struct context {
    symbols_t *symbols;
    bool prelinked;
    bool has_lines; /* the program was built with -g */
} context_t;

static strata_frame_kind_t kind_by_name(const raw_frame_t *frame, const context_t *context)
{
    const char *symbol = frame->symbol;
    if (starts_with(symbol, "GOMP_") || starts_with(symbol, "gomp_") ||
        starts_with(symbol, "__kmp"))
        return STRATA_FRAME_OPENMP;
    /* Such a program may hold MPI and libc too. */
    bool mixed = context->prelinked && frame->kind == STRATA_FRAME_PROGRAM;
    if (mixed && (mpi_function_of(symbol, false, symbols_pool(context->symbols)) != NULL ||
                  is_strata(frame, context->symbols)))
        return STRATA_FRAME_MPI;
    return is_own(frame, context->symbols, mixed && context->has_lines) ? frame->kind
                                                                        : STRATA_FRAME_RUNTIME;
}

/* MPI uses libraries of no known name, but may also call the application back. */
static bool is_called_back(const trace_t *trace, size_t index, const context_t *context)
{
    const raw_frame_t *frame = &trace->raw[index];
    if (frame->kind == STRATA_FRAME_PROGRAM)
        return !context->prelinked;
    for (size_t i = 0; i < index; i++)
        if (raw_frame_is_own(&trace->raw[i]) && trace->raw[i].object == frame->object)
            return true;
    return false;
}

/* How many frames only start the thread. */
static size_t start_depth(const trace_t *trace)
{
    for (size_t i = 0; i < trace->raw_count; i++)
        if (trace->raw[i].symbol != NULL && strcmp(trace->raw[i].symbol, "main") == 0)
            return i;
    if (trace->raw_count > 1 && starts_with(trace->raw[1].symbol, "start_thread"))
        return 2;
    return (trace->flags & STRATA_THREAD_WHOLE) != 0;
}

static void classify(trace_t *trace, const context_t *context)
{
    size_t start = start_depth(trace);
    bool begun = false, below_mpi = false;
    for (size_t i = 0; i < trace->raw_count; i++) {
        raw_frame_t *frame = &trace->raw[i];
        /* Strata starts threads too, by a function that only an optimiser turns into a jump. */
        if (raw_frame_is_own(frame) &&
            (i < start || (i == start && context->prelinked && is_strata(frame, context->symbols))))
            frame->kind = STRATA_FRAME_RUNTIME;
        else if (raw_frame_is_own(frame) && below_mpi && !is_called_back(trace, i, context))
            frame->kind = STRATA_FRAME_TOOL;
        else if (raw_frame_is_own(frame))
            frame->kind = kind_by_name(frame, context);

        if (raw_frame_is_own(frame) || frame->kind == STRATA_FRAME_PYTHON) {
            begun = true;
            below_mpi = false;
        }
        below_mpi |= frame->kind == STRATA_FRAME_MPI || (begun && frame->kind == STRATA_FRAME_TOOL);
    }
}

void sample_classify(sample_t *sample, symbols_t *symbols, bool prelinked)
{
    context_t context = {symbols, prelinked, false};
    for (size_t i = 0; prelinked && i < sample->count; i++) {
        const trace_t *trace = &sample->traces[i];
        size_t start = start_depth(trace);
        context.has_lines |= start < trace->raw_count && raw_frame_is_own(&trace->raw[start]) &&
                             is_own(&trace->raw[start], symbols, true);
    }
    for (size_t i = 0; i < sample->count; i++)
        classify(&sample->traces[i], &context);
}
