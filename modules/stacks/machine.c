/* Contexts and instructions of x86-64, and as much as AArch64 needs for threads that run. */
#include "machine.h"

#include "memory.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#if defined(__x86_64__)

enum {
    PROLOGUE_SIZE = 96,
    LONGEST_CALL = 7,
};

static const unsigned char endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};

void machine_registers(const ucontext_t *context, registers_t *registers)
{
    static const int places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    *registers = (registers_t){.pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP]};
    for (unsigned i = 0; i < sizeof(places) / sizeof(*places); i++)
        registers_set(registers, i, (uintptr_t)context->uc_mcontext.gregs[places[i]]);
}

uintptr_t machine_return_address(uintptr_t saved)
{
    return saved;
}

static int32_t read_int32(const unsigned char *bytes)
{
    int32_t value;
    memcpy(&value, bytes, sizeof(value));
    return value;
}

/* `syscall` leaves its own end in RCX. The call has either failed, or been wound back to restart.
 */
bool machine_was_asleep(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return saved[REG_RCX] == saved[REG_RIP] + (saved[REG_RAX] == -EINTR ? 0 : 2);
}

/* A signal of the program's that is due as well would have ended the call without us. */
static bool is_signal_due(int ours, const ucontext_t *context)
{
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (number != ours && sigismember(&pending, number) == 1 &&
            sigismember(&context->uc_sigmask, number) == 0)
            return true;
    return false;
}

void machine_restart_call(int signal, ucontext_t *context)
{
    static const int sleepers[] = {
        SYS_nanosleep, SYS_clock_nanosleep, SYS_poll,        SYS_ppoll,         SYS_select,
        SYS_pselect6,  SYS_epoll_wait,      SYS_epoll_pwait, SYS_rt_sigsuspend, SYS_pause,
        SYS_futex,     SYS_rt_sigtimedwait, SYS_semop,       SYS_semtimedop,    SYS_msgrcv,
        SYS_msgsnd,    SYS_recvfrom,        SYS_recvmsg,     SYS_sendto,        SYS_sendmsg,
        SYS_accept};
    greg_t *saved = context->uc_mcontext.gregs;
    /* The context has lost the call's number, but libc sets it last: mov $N,%eax; syscall. */
    unsigned char code[7];
    if (saved[REG_RAX] != -EINTR || saved[REG_RCX] != saved[REG_RIP] ||
        strata_peek(code, (uintptr_t)saved[REG_RIP] - sizeof(code), sizeof(code)) != sizeof(code) ||
        code[0] != 0xb8 || code[5] != 0x0f || code[6] != 0x05 || is_signal_due(signal, context))
        return;
    for (size_t i = 0; i < sizeof(sleepers) / sizeof(*sleepers); i++) {
        if (sleepers[i] == read_int32(code + 1)) {
            saved[REG_RAX] = sleepers[i];
            saved[REG_RIP] -= 2;
        }
    }
}

static uintptr_t through_slot(uintptr_t next, const unsigned char *displacement)
{
    uintptr_t target = 0;
    memory_read(&target, next + (uintptr_t)(intptr_t)read_int32(displacement), sizeof(target));
    return target;
}

/* Follows an entry of the procedure linkage table: [endbr64] [bnd] jmp *slot(%rip). */
static uintptr_t past_linkage(uintptr_t target)
{
    unsigned char code[11];
    if (!memory_read(code, target, sizeof(code)))
        return target;
    size_t at = memcmp(code, endbr64, sizeof(endbr64)) == 0 ? sizeof(endbr64) : 0;
    at += code[at] == 0xf2;
    bool jumps = code[at] == 0xff && code[at + 1] == 0x25;
    return jumps ? through_slot(target + at + 6, code + at + 2) : target;
}

/* Of an instruction FF /2, by its ModRM byte. */
static size_t indirect_call_size(unsigned char modrm, unsigned char sib)
{
    static const size_t displacements[] = {0, 1, 4, 0};
    unsigned mode = modrm >> 6, base = modrm & 7;
    bool has_sib = mode != 3 && base == 4;
    bool absolute = mode == 0 && (has_sib ? sib & 7 : base) == 5;
    return 2 + (size_t)has_sib + (absolute ? 4 : displacements[mode]);
}

uintptr_t machine_callee(uintptr_t return_address)
{
    unsigned char code[6];
    if (!memory_read(code, return_address - sizeof(code), sizeof(code)))
        return 0;
    if (code[1] == 0xe8)
        return past_linkage(return_address + (uintptr_t)(intptr_t)read_int32(code + 2));
    return code[0] == 0xff && code[1] == 0x15 ? through_slot(return_address, code + 2) : 0;
}

bool machine_may_return_to(uintptr_t address)
{
    unsigned char code[LONGEST_CALL + 1] = {0};
    if (!memory_read(code, address - LONGEST_CALL, LONGEST_CALL))
        return false;
    for (size_t size = 2; size <= LONGEST_CALL; size++) {
        const unsigned char *at = code + LONGEST_CALL - size;
        if ((at[0] == 0xe8 && size == 5) ||
            (at[0] == 0xff && (at[1] & 0x38) == 0x10 && indirect_call_size(at[1], at[2]) == size))
            return true;
    }
    return false;
}

static bool return_through(registers_t *registers, uintptr_t slot)
{
    uintptr_t address;
    if (!memory_read_stack(&address, slot) || !machine_may_return_to(address))
        return false;
    registers->pc = address;
    registers->returned = true;
    registers_set(registers, REGISTER_SP, slot + sizeof(address));
    return true;
}

bool machine_step_blindly(registers_t *registers)
{
    /* A stub, or a call through a bad pointer, has pushed nothing yet. */
    uintptr_t sp = registers->values[REGISTER_SP], fp = registers->values[REGISTER_FP], outer;
    if (!registers->returned && return_through(registers, sp))
        return true;
    if (!registers_know(registers, REGISTER_FP) || fp < sp || !memory_read_stack(&outer, fp) ||
        !return_through(registers, fp + sizeof(fp)))
        return false;
    registers->known = (uint64_t)1 << REGISTER_SP;
    registers_set(registers, REGISTER_FP, outer);
    return true;
}

size_t machine_frame_size(uintptr_t function)
{
    static const unsigned char entry[] = {0x55, 0x48, 0x89, 0xe5}; /* push %rbp; mov %rsp,%rbp */
    static const unsigned char probe[] = {0x48, 0x83, 0x0c, 0x24, 0x00}; /* orq $0,(%rsp) */
    unsigned char code[PROLOGUE_SIZE];
    if (!memory_read(code, function, sizeof(code)))
        return 0;
    const unsigned char *at = code + (memcmp(code, endbr64, 4) == 0 ? 4 : 0);
    if (memcmp(at, entry, sizeof(entry)) != 0)
        return 0;
    size_t size = 0;
    for (at += sizeof(entry); at + LONGEST_CALL <= code + sizeof(code);) {
        if ((at[at[0] == 0x41] & 0xf8) == 0x50) { /* push */
            size += 8;
            at += at[0] == 0x41 ? 2 : 1;
        } else if (memcmp(at, "\x48\x83\xec", 3) == 0 || memcmp(at, "\x48\x83\xc4\x80", 4) == 0) {
            size += at[3]; /* sub $N,%rsp, or add $-128 */
            at += 4;
        } else if (memcmp(at, "\x48\x81\xec", 3) == 0) {
            size += (uint32_t)read_int32(at + 3);
            at += 7;
        } else if (memcmp(at, probe, sizeof(probe)) == 0) {
            at += sizeof(probe);
        } else {
            break;
        }
    }
    return size;
}

#else

void machine_registers(const ucontext_t *context, registers_t *registers)
{
    (void)context;
    *registers = (registers_t){0};
#if defined(__aarch64__)
    registers->pc = context->uc_mcontext.pc;
    registers_set(registers, REGISTER_SP, context->uc_mcontext.sp);
    for (unsigned i = 0; i < REGISTER_SP; i++)
        registers_set(registers, i, context->uc_mcontext.regs[i]);
#endif
}

uintptr_t machine_return_address(uintptr_t saved)
{
    return saved & (UINTPTR_MAX >> 16);
}

bool machine_was_asleep(const ucontext_t *context)
{
    (void)context;
    return false;
}

void machine_restart_call(int signal, ucontext_t *context)
{
    (void)signal;
    (void)context;
}

bool machine_may_return_to(uintptr_t address)
{
    (void)address;
    return true;
}

bool machine_step_blindly(registers_t *registers)
{
    (void)registers;
    return false;
}

uintptr_t machine_callee(uintptr_t return_address)
{
    (void)return_address;
    return 0;
}

size_t machine_frame_size(uintptr_t function)
{
    (void)function;
    return 0;
}

#endif
