/* Calls MPI on stacks whose outer end leads an unwinder into bad memory: those of hand-made
 * coroutines, and one with an overwritten return address. */
#include <alloca.h>
#include <fenv.h>
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    STACK_SIZE = 1 << 18,
    GUARD_SIZE = 1 << 16,
};

static int calls;
static volatile int faults;
static sigjmp_buf recovery;

/* So many sizes of the stack bring in every unwinder. */
static __attribute__((noinline)) void talk(void)
{
    __asm__ volatile("" : : "r"(alloca(16 * (size_t)(calls % 300 + 1))) : "memory");
    int word = 0;
    calls += MPI_Bcast(&word, 1, MPI_INT, 0, MPI_COMM_SELF) == MPI_SUCCESS;
}

/* Its unwinding table knows nothing of the switch. */
static __attribute__((noinline)) void talk_on(char *top)
{
    __asm__ volatile("mov %%rsp, %%r12; mov %0, %%rsp; call *%1; mov %%r12, %%rsp"
                     :
                     : "r"(top), "r"(talk)
                     : "r12", "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
                       "memory");
}

static __attribute__((noinline)) void talk_smashed(void)
{
    void *volatile *slot = (void **)__builtin_frame_address(0) + 1, *address = *slot;
    *slot = (void *)0x4141414141414141;
    talk();
    *slot = address;
}

static void on_fault(int number)
{
    faults++;
    siglongjmp(recovery, number);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    char *stack = mmap(NULL, STACK_SIZE + GUARD_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *guard = stack + STACK_SIZE;
    memset(stack, 0x41, STACK_SIZE);
    mprotect(guard, GUARD_SIZE, PROT_NONE);
    fesetround(FE_UPWARD);
    for (int i = 0; i < 300; i++)
        talk_on(guard);
    sigset_t all, mask, blocked;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    for (int i = 0; i < 300; i++)
        talk_on(guard - 1024);
    sigprocmask(SIG_SETMASK, &mask, &blocked);
    signal(SIGSEGV, on_fault);
    if (sigsetjmp(recovery, 1) == 0)
        for (int i = 0; i < 300; i++)
            talk_smashed();

    sigprocmask(SIG_BLOCK, NULL, &mask);
    int rounding = fegetround();
    if (sigsetjmp(recovery, 1) == 0)
        *(volatile char *)guard = 0;
    printf(
        "calls=%d rounding=%s mask=%s faults=%d\n", calls, rounding == FE_UPWARD ? "kept" : "lost",
        sigismember(&mask, SIGSEGV) || !sigismember(&blocked, SIGSEGV) ? "lost" : "kept", faults);
    MPI_Finalize();
    return 0;
}
