/* The handler does not jump out by itself. Only its return gives the thread back its signal mask
 * and its floating-point modes, which the kernel resets for a handler. */
#include "core/run/attempt.h"

#include <setjmp.h>
#include <strata/peril.h>
#include <ucontext.h>

static STRATA_THREAD_LOCAL sigjmp_buf *volatile way_out;

static bool run(void (*work)(void *argument), void *argument)
{
    sigjmp_buf here, *outer = way_out;
    if (sigsetjmp(here, 0) != 0) {
        way_out = outer;
        return false;
    }
    way_out = &here;
    work(argument);
    way_out = outer;
    return true;
}

/* The threads of a pool often block all signals, and then a fault would kill at once. */
bool strata_attempt(void (*work)(void *argument), void *argument)
{
    sigset_t faults, before;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, &before);
    bool done = run(work, argument);
    if (sigismember(&before, SIGSEGV) || sigismember(&before, SIGBUS))
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}

static void leave(sigjmp_buf *way)
{
    siglongjmp(*way, 1);
}

/* Makes the context that of a call of `leave`. */
static bool divert(ucontext_t *context, sigjmp_buf *way)
{
#if defined(__x86_64__)
    greg_t *saved = context->uc_mcontext.gregs;
    saved[REG_RSP] = (saved[REG_RSP] & -16) - 8;
    saved[REG_RDI] = (greg_t)way;
    saved[REG_RIP] = (greg_t)leave;
    return true;
#elif defined(__aarch64__)
    context->uc_mcontext.regs[0] = (uintptr_t)way;
    context->uc_mcontext.pc = (uintptr_t)leave;
    return true;
#else
    (void)context, (void)way, (void)leave;
    return false;
#endif
}

bool attempt_abandon(int number, const siginfo_t *info, ucontext_t *context)
{
    sigjmp_buf *way = way_out;
    if (way == NULL || (number != SIGSEGV && number != SIGBUS) || info->si_code <= 0)
        return false;
    way_out = NULL; /* if the stack is used up, the next fault is the program's */
    return divert(context, way);
}
