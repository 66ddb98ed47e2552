/* Uses the compiler's unwinder, which every program has. Its speed matters little, as stack.c
 * remembers what it finds. */
#include "frames.h"

#include <strata/peril.h>
#include <unwind.h>

/* It crashes when asked for a register that a callee need not save. */
#if defined(__x86_64__)
#define SAVED_REGISTERS 0xf048U
#define STACK_POINTER 7
const int frame_result_register = 0;
#elif defined(__aarch64__)
#define SAVED_REGISTERS 0x3ff80000U
#define STACK_POINTER 31
const int frame_result_register = 0;
#elif defined(__powerpc64__)
#define SAVED_REGISTERS 0xffffc000U
#define STACK_POINTER 1
const int frame_result_register = 3;
#else
#define SAVED_REGISTERS 0U
const int frame_result_register = -1;
#endif

typedef struct walk {
    bool (*visit)(const frame_t *frame, void *context);
    void *context;
    frame_t frame; /* complete when its caller is met */
} walk_t;

static _Unwind_Reason_Code step(struct _Unwind_Context *unwinder, void *argument)
{
    walk_t *walk = argument;
    frame_t *frame = &walk->frame;
    uintptr_t pointer = _Unwind_GetCFA(unwinder);
    frame->high = pointer;
    if (frame->resume != 0 && (pointer < frame->low || !walk->visit(frame, walk->context)))
        return _URC_END_OF_STACK;

    int interrupted = 0;
    frame->resume = _Unwind_GetIPInfo(unwinder, &interrupted);
    if (frame->resume == 0)
        return _URC_END_OF_STACK;
    frame->resume += interrupted != 0;
    frame->low = pointer;
    frame->known = SAVED_REGISTERS;
    for (uint32_t left = SAVED_REGISTERS; left != 0; left &= left - 1)
        frame->registers[__builtin_ctz(left)] = _Unwind_GetGR(unwinder, __builtin_ctz(left));
#ifdef STACK_POINTER
    frame->known |= 1U << STACK_POINTER;
    frame->registers[STACK_POINTER] = pointer;
#endif
    return _URC_NO_REASON;
}

static void walk_stack(void *walk)
{
    _Unwind_Backtrace(step, walk);
}

void frames_visit(bool (*visit)(const frame_t *frame, void *context), void *context)
{
    walk_t walk = {visit, context, {0}};
    strata_attempt(walk_stack, &walk);
}
