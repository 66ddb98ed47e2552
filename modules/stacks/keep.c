/* Says whose each frame is, and from that what a thread is doing. */
#include "memory.h"
#include "openmp.h"
#include "python.h"
#include "sample.h"

#include <string.h>

#define KIND(name) (1U << STRATA_FRAME_##name)
#define OWN_CODE (KIND(PROGRAM) | KIND(LIBRARY) | KIND(PYTHON) | KIND(UNKNOWN))

static strata_frame_kind_t kind_of(const raw_frame_t *frame, const strata_binary_t *binary)
{
    if (binary == NULL)
        return frame->sp == 0 ? STRATA_FRAME_GAP : STRATA_FRAME_UNKNOWN;
    if (openmp_is_runtime_file(binary->path) || openmp_is_wrapper(frame->function))
        return STRATA_FRAME_OPENMP;
    if (python_is_interpreter(binary))
        return STRATA_FRAME_PYTHON;
    if (binary->owner == STRATA_OWNER_MPI || strstr(binary->path, "/mpi4py/MPI.") != NULL)
        return STRATA_FRAME_MPI;
    if (binary->owner == STRATA_OWNER_APPLICATION)
        return binary->is_program ? STRATA_FRAME_PROGRAM : STRATA_FRAME_LIBRARY;
    return binary->owner == STRATA_OWNER_TOOL ? STRATA_FRAME_TOOL : STRATA_FRAME_RUNTIME;
}

/* How many of the innermost frames only handle a signal: the one that `cause` got, or any that no
 * code of the application's handles. */
static size_t handler_depth(const raw_stack_t *stack, uintptr_t cause)
{
    size_t depth = 0;
    bool foreign = true;
    for (size_t i = 0; i < stack->count; i++) {
        const raw_frame_t *frame = &stack->frames[i];
        if (frame->interrupted && (foreign || frame->address == cause))
            depth = i;
        foreign = foreign && (1U << kind_of(frame, memory_binary(frame->address)) & OWN_CODE) == 0;
    }
    return depth;
}

static frame_t frame_of(const raw_frame_t *raw)
{
    const strata_binary_t *binary = raw->address != 0 ? memory_binary(raw->address) : NULL;
    frame_t frame = {.sp = raw->sp, .kind = kind_of(raw, binary)};
    if (binary != NULL) {
        frame.binary = binary->start;
        frame.offset = raw->address - binary->base;
    }
    return frame;
}

/* A library's function often jumps on to an inner one, and leaves no frame. The call instruction
 * still names it. */
static bool find_lost_callee(const raw_frame_t *caller, const raw_frame_t *inner, frame_t *callee)
{
    uintptr_t target = caller->interrupted ? 0 : machine_callee(caller->address + 1);
    if (target == 0 || target == inner->function)
        return false;
    *callee = frame_of(&(raw_frame_t){target, target, caller->sp, false});
    return (1U << callee->kind & OWN_CODE) == 0;
}

static void keep_frames(sample_t *sample, thread_t *thread, const raw_stack_t *stack, size_t inner)
{
    frame_t *frames = &sample->frames[sample->frame_count];
    uint32_t depth = 0;
    for (size_t i = stack->count; i-- > inner;) {
        frame_t frame = frames[depth++] = frame_of(&stack->frames[i]);
        if (i > inner && depth + i < STRATA_SAMPLE_DEPTH && (1U << frame.kind & OWN_CODE) != 0)
            depth += find_lost_callee(&stack->frames[i], &stack->frames[i - 1], &frames[depth]);
    }
    thread->first = sample->frame_count;
    thread->depth = depth;
    sample->frame_count += depth;
}

/* The kinds of a stack's frames as a set, and its ends apart from libc and tools. */
typedef struct shape {
    unsigned kinds;
    unsigned outermost;
    unsigned innermost;
} shape_t;

static shape_t shape_of(const frame_t *frames, size_t depth)
{
    shape_t shape = {0};
    for (size_t i = 0; i < depth; i++) {
        unsigned kind = 1U << frames[i].kind;
        shape.kinds |= kind;
        if ((kind & (KIND(RUNTIME) | KIND(TOOL))) != 0)
            continue;
        shape.outermost = shape.outermost != 0 ? shape.outermost : kind;
        shape.innermost = kind;
    }
    return shape;
}

static void judge(thread_t *thread, shape_t shape)
{
    if (shape.innermost == KIND(OPENMP))
        thread->flags |= STRATA_THREAD_WAITING;
    if ((shape.kinds & KIND(MPI)) != 0)
        thread->flags &= ~(unsigned)STRATA_THREAD_WAITING;
    thread->facts.waiting = (thread->flags & STRATA_THREAD_WAITING) != 0;

    if ((thread->flags & (STRATA_THREAD_MAIN | STRATA_THREAD_FAILED)) != 0 ||
        (thread->flags & STRATA_THREAD_WHOLE) == 0)
        return;
    thread->is_saved = shape.outermost != KIND(MPI) && (shape.kinds & OWN_CODE) != 0;
    /* The pool of a library such as OpenBLAS. The report shows it if it has source lines. */
    bool idle = thread->facts.waiting && (shape.kinds & OWN_CODE) == KIND(LIBRARY) &&
                shape.outermost != KIND(OPENMP);
    thread->facts.application = thread->is_saved && !idle;
}

/* MPI uses libraries of no known name, but may also call the application back. */
static bool is_below_mpi(const frame_t *frames, size_t index)
{
    if (frames[index].kind != STRATA_FRAME_LIBRARY)
        return (1U << frames[index].kind & (KIND(MPI) | KIND(RUNTIME))) != 0;
    bool after_mpi = false;
    for (size_t i = 0; i < index; i++) {
        if (frames[i].binary == frames[index].binary && !after_mpi)
            return false;
        after_mpi |= frames[i].kind == STRATA_FRAME_MPI;
    }
    return after_mpi;
}

/* Where a waiting rank is within the MPI library differs each time, and no report shows it. Without
 * that, ranks in one call have equal stacks. The frame at which a tool called the library stays. */
static uint32_t depth_to_mpi(const frame_t *frames, uint32_t depth)
{
    uint32_t entry = depth;
    while (entry > 0 && is_below_mpi(frames, entry - 1))
        entry--;
    bool entered = entry > 0 && entry < depth && frames[entry].kind == STRATA_FRAME_MPI &&
                   frames[entry - 1].kind == STRATA_FRAME_TOOL;
    return entered ? entry + 1 : depth;
}

static void settle(sample_t *sample, thread_t *thread)
{
    frame_t *frames = &sample->frames[thread->first];
    if ((thread->flags & STRATA_THREAD_FAILED) == 0)
        thread->depth = depth_to_mpi(frames, thread->depth);
    for (size_t i = 0; thread->is_saved && i < thread->depth; i++) {
        const strata_binary_t *binary =
            frames[i].binary != 0 ? memory_binary(frames[i].binary) : NULL;
        frames[i].object = binary != NULL ? strata_binary_number(binary) : 0;
    }
}

void sample_keep(sample_t *sample, thread_t *thread, const raw_stack_t *stack, uintptr_t cause)
{
    if (stack->count == 0 || sample->frame_count > STRATA_SAMPLE_FRAMES - STRATA_SAMPLE_DEPTH)
        return;
    keep_frames(sample, thread, stack, handler_depth(stack, cause));
    thread->facts.answered = true;
    thread->facts.whole = stack->whole;
    thread->flags |= stack->whole ? STRATA_THREAD_WHOLE : 0U;
    shape_t shape = shape_of(&sample->frames[thread->first], thread->depth);
    judge(thread, shape);
    settle(sample, thread);
    if (shape.outermost == KIND(OPENMP))
        thread->fork = openmp_fork_of(thread->facts.thread);
    if ((shape.kinds & KIND(PYTHON)) != 0) {
        size_t size = python_traceback(thread->facts.thread, sample->text + sample->text_size,
                                       SAMPLE_TEXT - 1 - sample->text_size);
        thread->script = size > 0 ? sample->text_size : 0;
        sample->text_size += (uint32_t)size;
    }
}
