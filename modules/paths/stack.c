/* An unwinder reads each return address, and the frame pointer of each frame whose size varies. If
 * all those words are as they were, so is its result. The return addresses alone would not do: the
 * room that alloca reserves may still hold those of an earlier call. */
#include "stack.h"

#include <strata/peril.h>
#include <unwind.h>

#if defined(__x86_64__)
#define KNOWN_LAYOUT true
#else
#define KNOWN_LAYOUT false
#endif

enum {
    RBX = 3, /* as DWARF numbers them */
    RBP = 6,
    PUSHED = 6, /* the registers that a prologue may save */
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    unwound_t *stack = argument;
    stack_frame_t frame = {.address = _Unwind_GetIP(context),
                           .bottom = (const uintptr_t *)_Unwind_GetCFA(context)};
    if (stack->count == STACK_DEPTH || frame.address == 0)
        return _URC_END_OF_STACK;
    if (stack->count == 0 && frame.bottom <= stack->base)
        return _URC_NO_REASON;
    if (KNOWN_LAYOUT) {
        frame.frame_register = _Unwind_GetGR(context, RBP);
        frame.other_register = _Unwind_GetGR(context, RBX);
    }
    stack->frames[stack->count++] = frame;
    return _URC_NO_REASON;
}

static void add_frames(void *stack)
{
    _Unwind_Backtrace(add_frame, stack);
}

/* The unwinder follows whatever lies above a coroutine's first frame, or in a smashed one. */
void stack_unwind(unwound_t *stack, const uintptr_t *base)
{
    stack->base = base;
    stack->count = 0;
    strata_attempt(add_frames, stack);
}

typedef struct list {
    witness_t *items; /* or NULL */
    size_t count;
} list_t;

/* These two read the padding of other functions' frames, which a sanitizer would report. */
static __attribute__((no_sanitize_address)) void add(list_t *list, const uintptr_t *word)
{
    if (list->items != NULL)
        list->items[list->count] = (witness_t){word, *word};
    list->count++;
}

/* Adds the words with this value among those that were pushed below `top`. One too many can only
 * make a later comparison fail. */
static __attribute__((no_sanitize_address)) bool
add_pushed(list_t *list, const uintptr_t *top, const uintptr_t *bottom, uintptr_t value)
{
    size_t before = list->count;
    for (const uintptr_t *word = top - 1; word >= bottom && word >= top - PUSHED; word--)
        if (*word == value)
            add(list, word);
    return list->count > before;
}

/* Of a frame that has a caller: its frame register points where a prologue saves the caller's. */
static bool has_frame_pointer(const stack_frame_t *frame)
{
    return frame->frame_register == (uintptr_t)(frame[1].bottom - 2);
}

/* GCC aligns a frame before it sets the frame pointer, and then pushes the frame's real top. */
static bool add_realigned_top(list_t *list, const stack_frame_t *frame)
{
    const uintptr_t *pointer = (const uintptr_t *)frame->frame_register;
    return frame->frame_register % sizeof(uintptr_t) == 0 && pointer > frame->bottom &&
           pointer < frame[1].bottom &&
           add_pushed(list, pointer, frame->bottom, (uintptr_t)frame[1].bottom);
}

static bool is_realigned(const stack_frame_t *frame)
{
    return add_realigned_top(&(list_t){0}, frame);
}

/* Adds the word in which a frame further in keeps this frame's frame pointer. */
static bool add_frame_pointer(list_t *list, const unwound_t *stack, const stack_frame_t *frame)
{
    uintptr_t value = frame->frame_register;
    for (; frame > stack->frames; frame--) {
        const stack_frame_t *callee = frame - 1;
        if (has_frame_pointer(callee) || is_realigned(callee))
            return add_pushed(list, (const uintptr_t *)callee->frame_register + 1,
                              (const uintptr_t *)callee->frame_register, value);
        bool pushed = add_pushed(list, frame->bottom - 1, callee->bottom, value);
        if (callee->frame_register != value)
            return pushed;
    }
    add(list, stack->base);
    return true;
}

/* Adds what decides where the frame ends. */
static bool add_extent(list_t *list, const unwound_t *stack, const stack_frame_t *frame)
{
    if (frame[1].bottom <= frame->bottom)
        return false; /* on another stack */
    if (has_frame_pointer(frame))
        return add_frame_pointer(list, stack, frame);
    if (is_realigned(frame))
        return add_frame_pointer(list, stack, frame) && add_realigned_top(list, frame);
    /* Intel's compilers may find the caller of an aligned frame through this one. */
    return frame->other_register != (uintptr_t)(frame[1].bottom - 2);
}

size_t stack_witnesses(const unwound_t *stack, witness_t *witnesses)
{
    list_t list = {witnesses, 0};
    if (!KNOWN_LAYOUT || stack->count == 0 || stack->frames[0].bottom != stack->base + 2)
        return 0;
    for (int i = 0; i < stack->count; i++) {
        const stack_frame_t *frame = &stack->frames[i];
        if (frame->bottom[-1] != frame->address)
            return 0; /* it was interrupted by a signal */
        add(&list, frame->bottom - 1);
        if (i + 1 < stack->count && !add_extent(&list, stack, frame))
            return 0;
    }
    return list.count;
}
