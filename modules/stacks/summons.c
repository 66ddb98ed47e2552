/* The signal comes from a timer on the thread's own processor time. That cannot expire while the
 * thread sleeps, and kernels since 5.10 or so send it only on the way back to user code. */
#include "summons.h"

#include "clock.h"
#include "machine.h"
#include "task.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <strata/stack_samples.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    HOLD_MS = 2000,
    NAP_NS = 2 * 1000 * 1000,
    SPARED_SIGNALS = 2, /* emulators and debuggers take the last ones */
};

enum {
    FREE,
    ASKED,
    HELD,
};

typedef struct summons {
    _Atomic pid_t thread;
    _Atomic int state;
    const ucontext_t *_Atomic context;
    int timer; /* the kernel's ID: timer_create may allocate */
    bool has_timer;
    bool urged;
} summons_t;

static summons_t summonses[STRATA_SAMPLE_THREADS];
static _Atomic size_t summons_count;
static _Atomic int answered;
static uint64_t borrowed; /* bit 0 is for signal 1 */

static void nap(_Atomic int *word, int value, long ns)
{
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &(struct timespec){.tv_nsec = ns});
}

static void wake(_Atomic int *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

static void stand_still(summons_t *summons, const ucontext_t *context)
{
    int asked = ASKED;
    summons->context = context;
    if (!atomic_compare_exchange_strong(&summons->state, &asked, HELD))
        return;
    answered = 1;
    wake(&answered);
    for (uint64_t start = clock_ms(); summons->state == HELD && clock_ms() - start < HOLD_MS;)
        nap(&summons->state, HELD, 50L * NAP_NS);
    int held = HELD;
    atomic_compare_exchange_strong(&summons->state, &held, FREE);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)info;
    int error = errno;
    pid_t self = task_self();
    for (size_t i = 0; i < summons_count; i++)
        if (summonses[i].thread == self)
            stand_still(&summonses[i], context);
    machine_restart_call(number, context);
    errno = error;
}

/* A signal that has no handler and is not blocked would end the program, so nobody uses it. */
static int borrow_signal(uint64_t blocked)
{
    for (int number = SIGRTMAX - SPARED_SIGNALS; number >= SIGRTMIN; number--) {
        uint64_t bit = (uint64_t)1 << (number - 1);
        struct sigaction action;
        if ((blocked & bit) != 0 || sigaction(number, NULL, &action) != 0)
            continue;
        if (action.sa_sigaction == on_signal)
            return number;
        if (action.sa_handler != SIG_DFL)
            continue;
        action.sa_sigaction = on_signal;
        action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
        sigfillset(&action.sa_mask);
        if (sigaction(number, &action, NULL) == 0) {
            borrowed |= bit;
            return number;
        }
    }
    return 0;
}

static void return_signals(void)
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
}

static void start_timer(summons_t *summons, int signal)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    event._sigev_un._tid = summons->thread;
    summons->has_timer =
        syscall(SYS_timer_create, task_clock(summons->thread), &event, &summons->timer) == 0;
    if (summons->has_timer)
        syscall(SYS_timer_settime, summons->timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1},
                NULL);
}

static void stop_timer(summons_t *summons)
{
    if (summons->has_timer)
        syscall(SYS_timer_delete, summons->timer);
    summons->has_timer = false;
}

void summons_begin(const pid_t *threads, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        summonses[i].thread = threads[i];
        summonses[i].urged = false;
    }
    summons_count = count;
}

bool summons_send(size_t index, bool urgent)
{
    summons_t *summons = &summonses[index];
    uint64_t blocked;
    if (summons->urged || (summons->has_timer && !urgent) || summons->state == HELD ||
        !task_runs(summons->thread, &blocked))
        return true;
    int signal = borrow_signal(blocked), idle = FREE;
    if (signal == 0)
        return summons->state != FREE; /* it may be in our handler */
    atomic_compare_exchange_strong(&summons->state, &idle, ASKED);
    stop_timer(summons);
    if (urgent)
        summons->urged = syscall(SYS_tgkill, getpid(), summons->thread, signal) == 0;
    else
        start_timer(summons, signal);
    return true;
}

const ucontext_t *summons_answer(size_t index)
{
    return summonses[index].state == HELD ? summonses[index].context : NULL;
}

bool summons_release(size_t index)
{
    summons_t *summons = &summonses[index];
    stop_timer(summons);
    bool held = atomic_exchange(&summons->state, FREE) == HELD;
    if (held)
        wake(&summons->state);
    return held;
}

void summons_wait(void)
{
    nap(&answered, 0, NAP_NS);
    answered = 0;
}

void summons_end(void)
{
    for (size_t i = 0; i < summons_count; i++)
        summons_release(i);
    summons_count = 0;
    return_signals();
}
