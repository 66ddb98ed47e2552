/* What the unwinder knows of the processor. Registers bear their DWARF numbers. */
#ifndef STACKS_MACHINE_H
#define STACKS_MACHINE_H

#include <strata/base.h>
#include <ucontext.h>

enum {
#if defined(__x86_64__)
    REGISTER_COUNT = 17,
    REGISTER_SP = 7,
    REGISTER_FP = 6,
#elif defined(__aarch64__)
    REGISTER_COUNT = 32,
    REGISTER_SP = 31,
    REGISTER_FP = 29,
#else /* no thread can be unwound from a signal */
    REGISTER_COUNT = 2,
    REGISTER_SP = 0,
    REGISTER_FP = 1,
#endif
};

typedef struct registers {
    uintptr_t pc;
    bool returned; /* `pc` follows a call, and was not interrupted */
    uint64_t known;
    uintptr_t values[REGISTER_COUNT];
} registers_t;

static inline bool registers_know(const registers_t *registers, uint64_t number)
{
    return number < REGISTER_COUNT && (registers->known >> number & 1) != 0;
}

static inline void registers_set(registers_t *registers, unsigned number, uintptr_t value)
{
    registers->values[number] = value;
    registers->known |= (uint64_t)1 << number;
}

void machine_registers(const ucontext_t *context, registers_t *registers);

/* Without the signature that some processors add. */
uintptr_t machine_return_address(uintptr_t saved);

/* Whether the signal found the thread asleep in a system call. */
bool machine_was_asleep(const ucontext_t *context);

/* If our signal has just ended a system call that never restarts, makes the thread call it again.
 */
void machine_restart_call(int signal, ucontext_t *context);

/* Moves to the caller of code that has no unwind table, if one can be found. */
bool machine_step_blindly(registers_t *registers);

/* The function that the call before a return address leads to; 0 if it goes through a register. */
uintptr_t machine_callee(uintptr_t return_address);

/* False if no call instruction ends there. */
bool machine_may_return_to(uintptr_t address);

/* The least distance from a function's stack pointer to its frame pointer, by its prologue. */
size_t machine_frame_size(uintptr_t function);

#endif
