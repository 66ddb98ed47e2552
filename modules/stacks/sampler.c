/* Gets each thread's stack: a sleeping one's where the kernel says it is, with no signal, and a
 * running one's while it stands still in a handler. */
#include "memory.h"
#include "sample.h"
#include "summons.h"
#include "task.h"

#include <strata/clock.h>
#include <unistd.h>

typedef struct patience {
    uint64_t gentle_ms; /* then a thread that is starved of time gets a plain signal */
    uint64_t total_ms;
} patience_t;

enum {
    DEAF_MS = 50 /* for a thread that blocks all signals, as it may for a moment */
};

/* A dying neighbour waits half a second. */
static const patience_t usual = {500, 1500}, hurried = {40, 300};

static raw_stack_t stack;
static registers_t registers;

static void unwind_context(const ucontext_t *context)
{
    memory_reset();
    machine_registers(context, &registers);
    unwind(&registers, &stack);
}

static void take_self(sample_t *sample, thread_t *thread, const strata_peril_t *peril)
{
    static ucontext_t here;
    const ucontext_t *context = peril != NULL ? peril->context : NULL;
    if (context == NULL)
        getcontext(&here);
    unwind_context(context != NULL ? context : &here);
    if (peril != NULL && peril->fatal)
        thread->flags |= STRATA_THREAD_FAILED;
    if (context != NULL && machine_was_asleep(context))
        thread->flags |= STRATA_THREAD_ASLEEP;
    sample_keep(sample, thread, &stack, peril != NULL ? (uintptr_t)peril->instruction : 0);
}

static void take_held(sample_t *sample, size_t index)
{
    thread_t *thread = &sample->threads[index], before = *thread;
    unwind_context(summons_answer(index));
    sample_keep(sample, thread, &stack, 0);
    if (!summons_release(index))
        *thread = before;
}

/* The stack is sound if the thread has had no processor time since it was seen asleep. */
static bool take_sleeper(sample_t *sample, size_t index, task_stop_t stop, uint64_t time)
{
    thread_t *thread = &sample->threads[index];
    clockid_t clock = task_clock(thread->facts.thread);
    memory_copy_stack(stop.sp);
    if (strata_clock_ns(clock) != time || summons_answer(index) != NULL)
        return false;
    registers = (registers_t){.pc = stop.pc - (stop.in_call ? 1 : 0)};
    registers_set(&registers, REGISTER_SP, stop.sp);
    unwind(&registers, &stack);
    if (memory_left_copy() && strata_clock_ns(clock) != time)
        return false;
    thread->flags |=
        (stop.in_call ? STRATA_THREAD_ASLEEP : 0U) | (stop.for_ever ? STRATA_THREAD_WAITING : 0U);
    sample_keep(sample, thread, &stack, 0);
    summons_release(index);
    return true;
}

/* Returns whether there is no more to be had from the thread. */
static bool try_thread(sample_t *sample, size_t index, uint64_t waited, patience_t patience)
{
    strata_sampled_t *facts = &sample->threads[index].facts;
    if (summons_answer(index) != NULL) {
        take_held(sample, index);
        return true;
    }
    task_stop_t stop;
    uint64_t time = strata_clock_ns(task_clock(facts->thread));
    task_state_t state = task_look(facts->thread, &stop);
    if (state == TASK_GONE) {
        facts->application = sample->threads[index].is_saved = false;
        return true;
    }
    if (state == TASK_BLOCKED)
        return take_sleeper(sample, index, stop, time);
    return !summons_send(index, waited >= patience.gentle_ms) && waited >= DEAF_MS;
}

static void take_others(sample_t *sample, bool *done, patience_t patience)
{
    uint64_t start = strata_now_ms();
    for (bool last = false; !last;) {
        uint64_t waited = strata_now_ms() - start;
        bool all_done = true;
        for (size_t i = 0; i < sample->thread_count; i++) {
            done[i] = done[i] || try_thread(sample, i, waited, patience);
            all_done &= done[i];
        }
        last = all_done || waited >= patience.total_ms;
        if (!last)
            summons_wait();
    }
}

void sampler_take(sample_t *sample, const strata_peril_t *peril)
{
    static pid_t threads[STRATA_SAMPLE_THREADS];
    static bool done[STRATA_SAMPLE_THREADS];
    pid_t self = task_self(), main = getpid();
    size_t count = task_list(threads, STRATA_SAMPLE_THREADS);
    /* With no descriptor to spare, the failing thread is still to be had. */
    if (count == 0 && peril != NULL && peril->fatal)
        threads[count++] = self;
    sample->thread_count = (uint32_t)count;
    sample->frame_count = 0;
    sample->text_size = 1;
    for (size_t i = 0; i < count; i++) {
        sample->threads[i] = (thread_t){.facts = {.thread = threads[i], .application = true},
                                        .is_saved = true,
                                        .flags = threads[i] == main ? STRATA_THREAD_MAIN : 0};
        done[i] = threads[i] == self;
        if (done[i])
            take_self(sample, &sample->threads[i], peril);
    }
    summons_begin(threads, count);
    take_others(sample, done, peril != NULL ? hurried : usual);
    summons_end();
}
