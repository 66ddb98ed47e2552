/* The provider `stacks`: keeps the latest samples, and lets one thread at a time take another. */
#include "openmp.h"
#include "sample.h"
#include "spare_stack.h"
#include "task.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <strata/clock.h>

enum {
    RING_SIZE = STRATA_SAMPLES_KEPT + 1, /* one is being taken */
    TURN_MS = 2000,
    TURN_STEP_NS = 1000 * 1000,
    WARNING_MS = 1000, /* each rank of a node that is terminated warns all others */
};

/* Pages that are never written cost nothing. */
static sample_t ring[RING_SIZE], last;
static _Atomic uint64_t latest, forgotten; /* serial numbers in the ring */
static _Atomic pid_t sampler;
static _Atomic uint64_t warned_at;
static _Atomic bool is_prelinked;

/* What a thread of the program must get back. */
typedef struct turn {
    sigset_t mask;
    int cancel_state;
} turn_t;

static bool begin_turn(turn_t *turn)
{
    pid_t self = task_self(), holder = 0;
    for (uint64_t start = strata_now_ms();
         !atomic_compare_exchange_strong(&sampler, &holder, self);) {
        if (holder == self || strata_now_ms() - start > TURN_MS)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = TURN_STEP_NS}, NULL);
        holder = 0;
    }
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &turn->mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &turn->cancel_state);
    return true;
}

static void end_turn(const turn_t *turn)
{
    sampler = 0;
    pthread_setcancelstate(turn->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &turn->mask, NULL);
}

static const sample_t *take(const strata_peril_t *peril)
{
    static uint64_t endings;
    bool fatal = peril != NULL && peril->fatal;
    sample_t *sample = fatal ? &last : &ring[(latest + 1) % RING_SIZE];
    strata_binary_t own;
    is_prelinked = strata_binary_find((uintptr_t)take, &own) && own.is_program;
    sample->serial = 0;
    sampler_take(sample, peril);
    sample->serial = fatal ? ++endings : latest + 1;
    latest += !fatal;
    return sample;
}

static size_t sample_threads(strata_sampled_t *threads, size_t capacity)
{
    turn_t turn;
    if (!begin_turn(&turn))
        return 0;
    const sample_t *sample = take(NULL);
    size_t count = sample->thread_count;
    for (size_t i = 0; i < count && i < capacity; i++)
        threads[i] = sample->threads[i].facts;
    end_turn(&turn);
    return count;
}

static void forget(void)
{
    forgotten = latest;
}

static bool on_peril(const strata_peril_t *peril)
{
    uint64_t now = strata_now_ms();
    if (!peril->fatal && now - warned_at < WARNING_MS)
        return false;
    warned_at = now;
    int error = errno;
    turn_t turn;
    bool taken = begin_turn(&turn);
    if (taken) {
        take(peril);
        end_turn(&turn);
    }
    errno = error;
    return taken;
}

typedef struct choice {
    const sample_t *samples[STRATA_SAMPLES_KEPT + 1];
    uint64_t serials[STRATA_SAMPLES_KEPT + 1];
    size_t count;
} choice_t;

static void choose(choice_t *choice, const sample_t *sample, uint64_t serial)
{
    if (serial == 0 || sample->serial != serial)
        return;
    choice->samples[choice->count] = sample;
    choice->serials[choice->count++] = serial;
}

static void stacks_save(strata_record_t *record)
{
    choice_t choice = {0};
    uint64_t newest = latest;
    for (uint64_t age = STRATA_SAMPLES_KEPT; age-- > 0;)
        if (newest > forgotten + age)
            choose(&choice, &ring[(newest - age) % RING_SIZE], newest - age);
    choose(&choice, &last, last.serial);

    strata_record_number(record, is_prelinked);
    strata_record_number(record, choice.count);
    for (size_t i = 0; i < choice.count; i++) {
        strata_record_number(record, choice.samples[i] == &last);
        sample_write(choice.samples[i], record);
    }
    strata_record_common(record);
    for (size_t i = 0; i < choice.count; i++) {
        sample_write_threads(choice.samples[i], record);
        atomic_thread_fence(memory_order_acquire);
        strata_record_number(record, choice.samples[i]->serial == choice.serials[i]);
    }
}

static strata_status_t stacks_open(strata_instance_t *self, const void *config)
{
    static const strata_stacks_t service = {sample_threads, forget};
    (void)config;
    spare_stack_provide();
    openmp_watch();
    strata_status_t status = strata_peril_watch(on_peril);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, "stacks", STRATA_STACKS_SIGNATURE, &service);
}

STRATA_MODULE(stacks, .summary = "Sample every thread's stack, when asked and when a rank dies.",
              .scope = STRATA_SCOPE_PROCESS, .flags = STRATA_MODULE_PROVIDER,
              .record_version = STRATA_SAMPLES_VERSION, .open = stacks_open, .save = stacks_save);
