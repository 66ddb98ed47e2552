/* The signal comes from a timer on the thread's own processor time. That cannot expire while the
 * thread sleeps, and kernels since 5.10 or so send it only on the way back to user code. */
#include "summons.h"

#include "loan.h"
#include "machine.h"
#include "task.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <strata/clock.h>
#include <strata/stack_samples.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    HOLD_MS = 2000,
    NAP_NS = 2 * 1000 * 1000,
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
    for (uint64_t start = strata_now_ms();
         summons->state == HELD && strata_now_ms() - start < HOLD_MS;)
        nap(&summons->state, HELD, 50L * NAP_NS);
    int held = HELD;
    atomic_compare_exchange_strong(&summons->state, &held, FREE);
}

static void on_signal(int number, void *context)
{
    int error = errno;
    pid_t self = task_self();
    for (size_t i = 0; i < summons_count; i++)
        if (summonses[i].thread == self)
            stand_still(&summonses[i], context);
    machine_restart_call(number, context);
    errno = error;
}

static bool send_now(pid_t thread, int signal)
{
    static siginfo_t info = {.si_code = SI_QUEUE};
    info.si_signo = signal;
    return syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, signal, &info) == 0;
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
    int signal = loan_take(blocked, on_signal), idle = FREE;
    if (signal == 0)
        return summons->state != FREE; /* it may be in our handler */
    atomic_compare_exchange_strong(&summons->state, &idle, ASKED);
    stop_timer(summons);
    if (urgent)
        summons->urged = send_now(summons->thread, signal);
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
    loan_return_all();
}
