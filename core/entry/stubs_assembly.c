/* Finds the stubs that are written in assembly. */
#include "core/entry/stubs.h"

#include <assert.h>
#include <strata/chain.h>

static_assert(offsetof(frame_t, extra) == FRAME_EXTRA && offsetof(frame_t, stack) == FRAME_STACK &&
                  offsetof(frame_t, stack_words) == FRAME_STACK_WORDS &&
                  offsetof(frame_t, caller) == FRAME_CALLER &&
                  offsetof(frame_t, vectors) == FRAME_VECTORS && sizeof(frame_t) == FRAME_SIZE,
              "the assembly relies on the frame's layout");
static_assert(offsetof(strata_caller_t, function) == 8 && offsetof(strata_caller_t, binding) == 12,
              "the assembly relies on the caller's layout");

const bool stubs_jump = true;

/* Each is an array of stubs of one size. */
#pragma GCC visibility push(hidden)
extern const char stub_entry_code[], stub_mark_code[], stub_gate_code[], stub_trap_code[];
#pragma GCC visibility pop

static strata_function_t stub_at(const char *code, size_t size, int function)
{
    return (strata_function_t)((uintptr_t)code + size * (size_t)function);
}

strata_function_t stub_entry(int function)
{
    return stub_at(stub_entry_code, STUB_ENTRY_SIZE, function);
}

strata_function_t stub_mark(int function)
{
    return stub_at(stub_mark_code, STUB_MARK_SIZE, function);
}

strata_function_t stub_gate(int function)
{
    return stub_at(stub_gate_code, STUB_GATE_SIZE, function);
}

strata_function_t stub_trap(int function)
{
    return stub_at(stub_trap_code, STUB_TRAP_SIZE, function);
}
