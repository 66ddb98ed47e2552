/* Our handler stands in front of each watched signal, and does what the program asked for. The
 * program's sigaction and signal are hooked, so it sets and sees its own actions, never ours. */
#include "core/run/signals.h"

#include "core/entry/function.h"
#include "core/loader/hook.h"
#include "core/run/death.h"
#include "core/run/journal.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    CONTEXT_DISTANCE = 1 << 14,
    STACK_SIZE = 1 << 20, /* the program's handlers may run on it too */
};

static const int watched[] = {SIGSEGV, SIGBUS,  SIGFPE, SIGILL,  SIGABRT, SIGSYS,
                              SIGTRAP, SIGTERM, SIGINT, SIGQUIT, SIGHUP,  SIGXCPU};

static struct sigaction wanted[NSIG];
static strata_function_t real_sigaction, real_signal, real_sysv_signal;

/* The delivery that this thread has handed to the program's handler. */
static STRATA_THREAD_LOCAL struct {
    const void *context;
    const void *depth;
} delivery;

static void on_signal(int number, siginfo_t *info, void *context);

static bool is_watched(int number)
{
    for (size_t i = 0; i < sizeof(watched) / sizeof(watched[0]); i++)
        if (watched[i] == number)
            return true;
    return false;
}

/* An ignored signal stays so in the kernel, which passes that on through exec. */
static int install(int number)
{
    struct sigaction action = wanted[number];
    if (action.sa_handler == SIG_DFL) {
        sigfillset(&action.sa_mask);
        action.sa_flags = SA_ONSTACK;
    }
    /* After a stack overflow, no handler can run on the thread's own stack. */
    if (number == SIGSEGV)
        action.sa_flags |= SA_ONSTACK;
    if (action.sa_handler != SIG_IGN) {
        action.sa_sigaction = on_signal;
        action.sa_flags = (int)((unsigned)action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    }
    return sigaction(number, &action, NULL);
}

/* The kernel puts the context on the stack, a little above the handler's frame. Whoever calls us as
 * a plain handler passes none, and then this is whatever a register held. */
static const void *instruction_of(const ucontext_t *context)
{
    if ((uintptr_t)context - (uintptr_t)__builtin_frame_address(0) > CONTEXT_DISTANCE)
        return NULL;
#if defined(__x86_64__)
    return (const void *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (const void *)context->uc_mcontext.pc;
#elif defined(__powerpc64__)
    return (const void *)context->uc_mcontext.gp_regs[32];
#else
    return NULL;
#endif
}

static void die(int number, const void *where)
{
    death_record((ending_t){RECORD_SIGNALLED, number, where, NO_FUNCTION});
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* It is delivered as the handler returns, so a core file shows the faulting instruction. */
    raise(number);
}

static void hand_over(int number, siginfo_t *info, void *context, const void *where)
{
    struct sigaction action = wanted[number];
    if ((unsigned)action.sa_flags & SA_RESETHAND) {
        wanted[number].sa_handler = SIG_DFL;
        install(number);
    }
    death_suspect(number, where);
    delivery.context = context;
    delivery.depth = __builtin_frame_address(0);
    action.sa_sigaction(number, info, context);
    delivery.context = NULL;

    /* abort ends the process once the handler returns, in a way that we cannot see. */
    if (number == SIGABRT &&
        snapshot_set_ending((ending_t){RECORD_SIGNALLED, number, where, NO_FUNCTION})) {
        journal_write_last(snapshot_write, NULL);
        snapshot_clear_ending();
    }
    if (wanted[number].sa_handler != SIG_DFL)
        death_acquit();
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int error = errno;
    /* A library that we have not hooked may have taken this for the previous handler, and call it
     * from within the delivery that we began. */
    bool returned = delivery.context == context && __builtin_frame_address(0) < delivery.depth;
    const void *where = instruction_of(context);
    if (wanted[number].sa_handler == SIG_DFL || returned)
        die(number, where);
    else if (wanted[number].sa_handler != SIG_IGN)
        hand_over(number, info, context, where);
    errno = error;
}

static int on_sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    typedef int (*sigaction_t)(int, const struct sigaction *, struct sigaction *);
    struct sigaction present;
    if (!is_watched(number) || sigaction(number, NULL, &present) != 0)
        return ((sigaction_t)real_sigaction)(number, action, previous);
    if (present.sa_sigaction == on_signal)
        present = wanted[number];

    int result = 0;
    /* The child of a vfork shares our memory, but not our handlers. */
    if (action != NULL && !journal_is_open()) {
        result = sigaction(number, action, NULL);
    } else if (action != NULL) {
        if (action->sa_sigaction != on_signal)
            wanted[number] = *action;
        result = install(number);
    }
    if (result == 0 && previous != NULL)
        *previous = present;
    return result;
}

static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    if ((flags & SA_NODEFER) == 0)
        sigaddset(&action.sa_mask, number);
    return on_sigaction(number, &action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

static sighandler_t on_bsd_signal(int number, sighandler_t handler)
{
    if (!is_watched(number) || handler == SIG_ERR)
        return ((__typeof__(signal) *)real_signal)(number, handler);
    return set_handler(number, handler, SA_RESTART);
}

/* What `signal` means in a program compiled as strict ISO C. */
static sighandler_t on_sysv_signal(int number, sighandler_t handler)
{
    if (!is_watched(number) || handler == SIG_ERR)
        return ((__typeof__(signal) *)real_sysv_signal)(number, handler);
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

/* So that a stack overflow on this thread is recorded too. */
static void provide_stack(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0)
        return;
    stack = (stack_t){.ss_size = STACK_SIZE};
    stack.ss_sp =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack.ss_sp != MAP_FAILED)
        sigaltstack(&stack, NULL);
}

void signals_watch(void)
{
    const unsigned all = STRATA_HOOK_EVERYWHERE;
    provide_stack();
    for (size_t i = 0; i < sizeof(watched) / sizeof(watched[0]); i++)
        if (sigaction(watched[i], NULL, &wanted[watched[i]]) == 0)
            install(watched[i]);
    hook_add("sigaction", all, (strata_function_t)on_sigaction, &real_sigaction);
    hook_add("signal", all, (strata_function_t)on_bsd_signal, &real_signal);
    hook_add("__sysv_signal", all, (strata_function_t)on_sysv_signal, &real_sysv_signal);
}
