/* Takes a real-time signal that has no handler and is not blocked: it would end the program, so
 * nobody uses it. For a thread that blocks them all there is one that glibc lets nobody block. */
#include "loan.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SPARED_SIGNALS = 2, /* emulators and debuggers take the last ones */
    /* glibc sends it by tgkill when a process changes its user, and ignores it otherwise. */
    LIBC_SIGNAL = 33,
};

/* As the kernel has it. libc's sigaction refuses libc's own signals. */
typedef struct kernel_action {
    void (*handler)(int number, siginfo_t *info, void *context);
    unsigned long rest[3];
} kernel_action_t;

static _Atomic loan_handler_t borrower;
static uint64_t borrowed;
static kernel_action_t libc_action;
static bool libc_lends;

static uint64_t bit_of(int number)
{
    return (uint64_t)1 << (number - 1);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int error = errno;
    loan_handler_t handler = borrower;
    if (number == LIBC_SIGNAL && info->si_code == SI_TKILL)
        libc_action.handler(number, info, context);
    else
        handler(number, context);
    errno = error;
}

static bool take_free(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0)
        return false;
    if (action.sa_handler != SIG_DFL)
        return action.sa_sigaction == on_signal;
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    sigfillset(&action.sa_mask);
    borrowed |= bit_of(number);
    return sigaction(number, &action, NULL) == 0;
}

static bool set_libc_action(const kernel_action_t *action, kernel_action_t *previous)
{
    return syscall(SYS_rt_sigaction, LIBC_SIGNAL, action, previous, NSIG / 8) == 0;
}

static bool take_from_libc(void)
{
#if defined(__GLIBC__)
    kernel_action_t action = {0};
    if (libc_lends || !set_libc_action(NULL, &action) ||
        (uintptr_t)action.handler <= (uintptr_t)SIG_IGN)
        return libc_lends;
    libc_action = action;
    action.handler = on_signal;
    libc_lends = set_libc_action(&action, NULL);
#endif
    return libc_lends;
}

int loan_take(uint64_t blocked, loan_handler_t handler)
{
    borrower = handler;
    for (int number = SIGRTMAX - SPARED_SIGNALS; number >= SIGRTMIN; number--)
        if ((blocked & bit_of(number)) == 0 && take_free(number))
            return number;
    return (blocked & bit_of(LIBC_SIGNAL)) == 0 && take_from_libc() ? LIBC_SIGNAL : 0;
}

void loan_return_all(void)
{
    for (int number = 1; borrowed != 0; number++, borrowed >>= 1) {
        struct sigaction action;
        if ((borrowed & 1) == 0 || sigaction(number, NULL, &action) != 0 ||
            action.sa_sigaction != on_signal)
            continue;
        /* To ignore a signal is to discard it wherever it is pending. */
        sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
    if (libc_lends)
        set_libc_action(&libc_action, NULL);
    libc_lends = false;
}
