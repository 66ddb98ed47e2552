/* Our handler stands in front of each watched signal, and does what the program asked for. The
 * program's sigaction and signal are hooked, so it sets and sees its own actions, never ours. */
#include "core/run/signals.h"

#include "core/entry/function.h"
#include "core/loader/hook.h"
#include "core/run/attempt.h"
#include "core/run/death.h"
#include "core/run/journal.h"
#include "core/run/objects.h"
#include "core/run/peril.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

enum {
    CONTEXT_DISTANCE = 1 << 14,
    STANDARD_SIGNALS = 32,
    LEAST_STACK = 1 << 20,
    MOST_STACK = 1 << 26,
    GUARD_SIZE = 1 << 16,
};

#define BIT(number) (1UL << (number))
#define FAULTS                                                                                     \
    (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGABRT) | BIT(SIGSYS) |         \
     BIT(SIGTRAP))
#define REQUESTS (BIT(SIGTERM) | BIT(SIGINT) | BIT(SIGQUIT) | BIT(SIGHUP) | BIT(SIGXCPU))
/* A handler for one of these is everyday work, so ours stands in only for the default action. */
#define ROUTINE (BIT(SIGPIPE) | BIT(SIGALRM) | BIT(SIGUSR1) | BIT(SIGUSR2) | BIT(SIGXFSZ))

static struct sigaction wanted[STANDARD_SIGNALS];
static strata_function_t real_sigaction, real_signal, real_sysv_signal;

/* The delivery that this thread has handed to the program's handler. */
static STRATA_THREAD_LOCAL struct {
    const void *context;
    const void *depth;
} delivery;

static void on_signal(int number, siginfo_t *info, void *context);

static bool is_among(unsigned long signals, int number)
{
    return number > 0 && number < STANDARD_SIGNALS && (signals & BIT(number)) != 0;
}

static bool is_watched(int number)
{
    return is_among(FAULTS | REQUESTS | ROUTINE, number);
}

static int set_action(int number, const struct sigaction *action, struct sigaction *previous)
{
    return ((__typeof__(sigaction) *)real_sigaction)(number, action, previous);
}

/* An ignored signal stays so in the kernel, which passes that on through exec. */
static int install(int number)
{
    struct sigaction action = wanted[number];
    if (action.sa_handler != SIG_DFL && is_among(ROUTINE, number))
        return set_action(number, &action, NULL);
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
    return set_action(number, &action, NULL);
}

static const void *instruction_of(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (const void *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (const void *)context->uc_mcontext.pc;
#elif defined(__powerpc64__)
    return (const void *)context->uc_mcontext.gp_regs[32];
#else
    (void)context;
    return NULL;
#endif
}

static void die(int number, const void *where, const void *context)
{
    death_record_signal(number, where, context);
    set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* It is delivered as the handler returns, so a core file shows the faulting instruction. */
    raise(number);
}

/* The handlers of MPI and of Fortran's runtime print a backtrace and end the process. A smashed
 * stack or heap may crash or hang them first. */
static bool is_undertaker(const struct sigaction *action)
{
    strata_owner_t owner = objects_locate((const void *)action->sa_sigaction, NULL);
    return owner == STRATA_OWNER_MPI || owner == STRATA_OWNER_RUNTIME;
}

/* `sound` is the context if it is the kernel's, else NULL. */
static void hand_over(int number, siginfo_t *info, void *context, const ucontext_t *sound)
{
    const void *where = sound != NULL ? instruction_of(sound) : NULL;
    struct sigaction action = wanted[number];
    bool doomed = is_among(FAULTS, number) && is_undertaker(&action);
    if (doomed)
        death_record_signal(number, where, sound);
    else if (number == SIGTERM)
        death_foresee(sound);
    if ((unsigned)action.sa_flags & SA_RESETHAND) {
        wanted[number].sa_handler = SIG_DFL;
        install(number);
    }
    death_suspect(number, where, (action.sa_flags & SA_NODEFER) == 0);
    delivery.context = context;
    delivery.depth = __builtin_frame_address(0);
    action.sa_sigaction(number, info, context);
    delivery.context = NULL;

    /* abort ends the process once the handler returns, in a way that we cannot see. */
    if (number == SIGABRT &&
        snapshot_set_ending((ending_t){RECORD_SIGNALLED, number, where, NO_FUNCTION})) {
        peril_announce((strata_peril_t){true, sound, where});
        journal_write_last(snapshot_write, NULL);
        snapshot_clear_ending();
    }
    if (wanted[number].sa_handler == SIG_DFL)
        return;
    death_acquit();
    if (doomed)
        snapshot_clear_ending();
}

/* Someone has replaced our handler past the hooks, and calls it as the previous one. */
static bool is_displaced(int number)
{
    struct sigaction present;
    return set_action(number, NULL, &present) == 0 && present.sa_sigaction != on_signal;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int error = errno;
    const ucontext_t *sound = NULL;
    /* The kernel puts the context a little above this frame. Whoever calls us as a plain handler
     * passes none, and then it is whatever a register held. */
    if ((uintptr_t)context - (uintptr_t)__builtin_frame_address(0) < CONTEXT_DISTANCE) {
        if (attempt_abandon(number, info, context))
            return;
        sound = context;
        death_review(&sound->uc_sigmask, number);
    }
    /* That someone may even be called from within the delivery that we began. */
    bool circled = delivery.context == context && __builtin_frame_address(0) < delivery.depth;
    if (wanted[number].sa_handler == SIG_DFL || circled) {
        /* Had it seen SIG_DFL, it would have called nothing; but a fault would come again. */
        if (is_among(FAULTS, number) || !(circled || is_displaced(number)))
            die(number, sound != NULL ? instruction_of(sound) : NULL, sound);
    } else if (wanted[number].sa_handler != SIG_IGN) {
        hand_over(number, info, context, sound);
    }
    errno = error;
}

static int on_sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    struct sigaction present;
    if (!is_watched(number) || set_action(number, NULL, &present) != 0)
        return set_action(number, action, previous);
    if (present.sa_sigaction == on_signal)
        present = wanted[number];

    int result = 0;
    /* The child of a vfork shares our memory, but not our handlers. */
    if (action != NULL && !journal_is_open()) {
        result = set_action(number, action, NULL);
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
    /* The program's handlers may run on it too, and may need as much as on the thread's own. */
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    size_t size = limit.rlim_cur < LEAST_STACK  ? LEAST_STACK
                  : limit.rlim_cur > MOST_STACK ? MOST_STACK
                                                : limit.rlim_cur;
    char *memory = mmap(NULL, GUARD_SIZE + size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory != MAP_FAILED && mprotect(memory, GUARD_SIZE, PROT_NONE) == 0)
        sigaltstack(&(stack_t){.ss_sp = memory + GUARD_SIZE, .ss_size = size}, NULL);
}

void signals_watch(void)
{
    const unsigned all = STRATA_HOOK_EVERYWHERE;
    provide_stack();
    hook_add("sigaction", all, (strata_function_t)on_sigaction, &real_sigaction);
    hook_add("signal", all, (strata_function_t)on_bsd_signal, &real_signal);
    hook_add("__sysv_signal", all, (strata_function_t)on_sysv_signal, &real_sysv_signal);
    for (int number = 1; real_sigaction != NULL && number < STANDARD_SIGNALS; number++)
        if (is_watched(number) && set_action(number, NULL, &wanted[number]) == 0)
            install(number);
}
