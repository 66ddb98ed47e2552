/* Each tick it publishes the process's progress, and does more the longer there is none: it draws
 * what the process waits for, then samples stacks if the node is still, and obeys orders. It calls
 * no MPI function and allocates nothing, as the program may be stuck in either. */
#include "watchdog.h"

#include "judge.h"
#include "record/side_thread.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strata/clock.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    SHORTEST_TICK_MS = 20,
    LONGEST_TICK_MS = 500,
    FIRST_TICK_MS = 100,
    HURRIED_TICK_MS = 50,
    HURRY_MS = 2000,
    STEADY_MS = 1000,
    SAMPLES = 4,
    SAMPLE_PAUSE_MS = 50,
    SAMPLE_FRESH_MS = 1500,
    ORDERED_SAMPLE_MS = 10000, /* those that a user has asked for outlast a move by this */
    SAMPLED_THREADS = 1024,
    GRACE_MS = 2000, /* for the judge to end first, so that the launcher does the rest */
};

watch_t watch;

static side_thread_t life;
static pulse_orders_t obeyed;
static uint64_t sampled_ms, samples_expire_ms;
static bool has_samples, episode_is_kept, judge_is_hasty;

static void pause_ms(uint64_t ms)
{
    nanosleep(&(struct timespec){(time_t)(ms / 1000), (long)(ms % 1000) * 1000000}, NULL);
}

static void set_flags(unsigned flags)
{
    __atomic_store_n(&watch.flags, flags, __ATOMIC_RELEASE);
}

static uint64_t steady_after_ms(void)
{
    return MIN(STEADY_MS, hang.after_ms);
}

/* One that has just entered a call gets the time that a proof needs. */
static bool is_idle(void)
{
    return watch.idle_ms >= hang.after_ms + (watch.flags & WAITS_STEADY ? 0 : steady_after_ms());
}

static void publish(void)
{
    const picture_t *picture = picture_latest();
    unsigned flags = watch.flags;
    bool waits = picture != NULL && picture->activity.moves == watch.activity.moves &&
                 (picture->waits || watch.pollers != 0);
    node_publish((pulse_t){.moves = watch.activity.moves,
                           .sampled = obeyed.sample,
                           .flags = (waits ? PULSE_WAITING : 0U) | (is_idle() ? PULSE_IDLE : 0U) |
                                    (flags & WAITS_STILL ? PULSE_STILL : 0U) |
                                    (flags & WAITS_DECLARED ? PULSE_DECLARED : 0U) |
                                    (hang.started ? 0U : PULSE_STARTING) |
                                    (waits && picture->lengthy ? PULSE_LENGTHY : 0U) |
                                    (flags & WAITS_ENDED ? PULSE_ENDED : 0U) |
                                    (hang.ends ? PULSE_ENDS : 0U),
                           .accounted = watch.neighbours.accounted,
                           .absent = watch.neighbours.absent});
}

static bool is_in_a_call(int32_t id)
{
    for (const thread_t *thread = threads_first(); thread != NULL; thread = thread->next)
        if (thread->id == id && thread->inside)
            return true;
    return false;
}

static void take_samples(void)
{
    static strata_sampled_t threads[SAMPLED_THREADS];
    uint64_t state = threads_activity().state;
    bool alone = true;
    set_flags(watch.flags & ~(unsigned)(WAITS_SAMPLED | WAITS_ALONE));
    hang.stacks->forget();
    for (int sample = 0; sample < SAMPLES; sample++) {
        if (sample > 0)
            pause_ms(MIN(SAMPLE_PAUSE_MS, hang.after_ms / 40));
        size_t count = hang.stacks->sample(threads, SAMPLED_THREADS);
        alone &= count <= SAMPLED_THREADS;
        for (size_t i = 0; i < MIN(count, SAMPLED_THREADS); i++)
            alone &=
                !threads[i].application || threads[i].waiting || is_in_a_call(threads[i].thread);
        publish();
    }
    has_samples = true;
    sampled_ms = strata_now_ms();
    watch.sampled_state = state;
    set_flags(watch.flags | WAITS_SAMPLED | (alone ? WAITS_ALONE : 0U));
}

/* These return whether there is news to save. */
static bool count_time(uint64_t elapsed_ms)
{
    activity_t now = threads_activity();
    bool moved = now.moves != watch.activity.moves, called = now.state != watch.activity.state;
    unsigned before = watch.flags;
    if (called)
        set_flags(moved ? 0 : before & ~(unsigned)WAITS_STEADY);
    watch.idle_ms = moved ? 0 : watch.idle_ms + elapsed_ms;
    watch.steady_ms = called ? 0 : watch.steady_ms + elapsed_ms;
    atomic_thread_fence(memory_order_release);
    watch.activity = now;
    if ((watch.flags & WAITS_DECLARED) && episode_is_kept)
        watch.episodes[watch.episode_count - 1].ms = watch.idle_ms;
    if (has_samples && now.state != watch.sampled_state && !(watch.flags & WAITS_STILL) &&
        strata_now_ms() >= samples_expire_ms) {
        hang.stacks->forget();
        has_samples = false;
    }
    return moved && (before & WAITS_STILL);
}

static bool draw_if_steady(uint64_t elapsed_ms)
{
    uint64_t pollers = picture_time_polls(elapsed_ms, watch.idle_ms);
    bool outdated = !(watch.flags & WAITS_STEADY) || pollers != watch.pollers;
    watch.pollers = pollers;
    if (!outdated || watch.steady_ms < steady_after_ms() || !picture_draw(false))
        return false;
    set_flags(watch.flags | WAITS_STEADY);
    return picture_latest()->waits;
}

/* Several parties may ask for samples of one standstill. */
static bool has_samples_of_now(void)
{
    if (!(watch.flags & WAITS_SAMPLED) || watch.sampled_state != threads_activity().state ||
        !(watch.flags & WAITS_STEADY) || !has_samples)
        return false;
    return strata_now_ms() - sampled_ms < SAMPLE_FRESH_MS;
}

static void record_stacks(void)
{
    if (has_samples_of_now())
        return;
    if (!(watch.flags & WAITS_STEADY))
        picture_draw(true);
    take_samples();
}

static bool hear_neighbours(void)
{
    static neighbours_t heard;
    if (!is_idle() || !node_survey(watch.idle_ms, &heard))
        return false;
    bool was_still = watch.flags & WAITS_STILL;
    bool news = heard.still != was_still || heard.silent_count != watch.neighbours.silent_count;
    watch.neighbours = heard;
    bool outdated = watch.sampled_state != watch.activity.state && (watch.flags & WAITS_STEADY);
    if (heard.still && (!was_still || outdated)) {
        record_stacks();
        news = true;
    }
    set_flags(heard.still ? watch.flags | WAITS_STILL
                          : watch.flags & ~(unsigned)(WAITS_STILL | WAITS_DECLARED));
    return news;
}

static void begin_episode(uint64_t number, bool awaited)
{
    record_stacks();
    episode_is_kept = awaited && watch.episode_count < WAITS_EPISODES;
    if (episode_is_kept) {
        watch.episodes[watch.episode_count].number = number;
        watch.episodes[watch.episode_count].ms = watch.idle_ms;
    }
    watch.episode = number;
    watch.episode_count += awaited;
    set_flags(watch.flags | WAITS_DECLARED);
    if (episode_is_kept)
        strata_record_keep((const char *const[]){"hang", "stacks", NULL});
}

static STRATA_PRINTF(1, 2) void tell(const char *format, ...)
{
    static char text[2 * PATH_MAX + 512];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    if (size > 0 && write(STDERR_FILENO, text, MIN((size_t)size, sizeof(text) - 1)) < 0)
        return;
}

static bool has_control_character(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++)
        if (*at < ' ' || *at == 0x7f || (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0))
            return true;
    return false;
}

/* As one word of a shell's, so that a command with it can be pasted. */
static const char *quoted_directory(void)
{
    static const char quote[] = "'\\''";
    static char word[2 * PATH_MAX];
    const char *path = node_directory();
    bool octal = has_control_character(path);
    if (!octal && strpbrk(path, " !\"#$&'()*;<>?[\\]^`{|}~") == NULL)
        return path;
    char *end = stpcpy(word, octal ? "$'" : "'");
    for (; *path != '\0' && end < word + sizeof(word) - 2 * sizeof(quote); path++) {
        unsigned char byte = (unsigned char)*path;
        if (octal && (byte < ' ' || byte > '~' || strchr("\\'!", byte) != NULL))
            end += snprintf(end, sizeof(quote), "\\%03o", byte);
        else
            end = byte == '\'' ? stpcpy(end, quote) : mempcpy(end, path, 1);
    }
    memcpy(end, "'", sizeof("'"));
    return word;
}

/* Nothing of the program's runs: its handlers could block as it did, or finalise MPI. */
static void end_process(void)
{
    bool first = watch.flags & WAITS_STILL ? watch.neighbours.judges : strata_world_rank() == 0;
    set_flags(watch.flags | WAITS_ENDED);
    strata_record_flush();
    publish();
    if (first)
        tell("strata: ending the hung job, as hang.action asks; see `strata report %s`\n",
             quoted_directory());
    pause_ms(first ? MIN(LONGEST_TICK_MS, hang.after_ms / 2) : GRACE_MS);
    syscall(SYS_exit_group, PULSE_EXIT_STATUS);
}

static bool obey(void)
{
    pulse_orders_t orders;
    if (!node_orders(&orders))
        return false;
    bool stuck = (watch.flags & (WAITS_DECLARED | WAITS_STEADY)) &&
                 threads_activity().moves == watch.activity.moves;
    if (orders.end != obeyed.end && hang.ends && stuck)
        end_process();
    obeyed.end = orders.end;

    bool news = orders.episode.job == strata_world_identity() &&
                orders.episode.number != obeyed.episode.number && (watch.flags & WAITS_STILL);
    if (news)
        begin_episode(orders.episode.number, orders.episode.awaited != 0);
    /* One that finds it moving is void, and must not count when it next stands still. */
    if (news || !is_idle())
        obeyed.episode = orders.episode;

    if (orders.sample != obeyed.sample && orders.sample != 0) {
        record_stacks();
        samples_expire_ms = sampled_ms + ORDERED_SAMPLE_MS;
        strata_record_flush();
        obeyed.sample = orders.sample;
    }
    return news;
}

/* As on node-local disks. The others may be at work, so this is no verdict. */
static void tell_of_unseen(uint64_t count)
{
    static bool told;
    if (!told)
        tell("strata: note: the ranks that record in %s have waited for %.3g s, but %ju more "
             "leave%s no record there and may be at work%s\n"
             "strata: hint: on node-local disks, `mpirun -n NODES strata merge DIR` with one "
             "process "
             "on each node, and then `strata report DIR`, shows whether the job is stuck\n",
             node_directory(), (double)hang.after_ms / 1000, (uintmax_t)count,
             count == 1 ? "s" : "", hang.ends ? ", so nothing is ended" : "");
    told = true;
}

static void judge(void)
{
    static pulse_orders_t orders;
    static bool judging, told;
    judge_case_t matter = {node_directory(), strata_world_identity(),
                           (uint64_t)MAX(strata_world_size(), 1), strata_now_ms(), !judging};
    judging = (watch.flags & WAITS_STILL) && watch.neighbours.judges;
    judgement_t judgement = judging ? judge_step(&matter) : (judgement_t){0};
    judge_is_hasty = judgement.hasty;
    /* It is a new one too when the first rank begins to wait. */
    bool renewed =
        judgement.verdict != VERDICT_NONE && judgement.awaited && !orders.episode.awaited;
    if (matter.restart || judgement.moved || renewed) {
        orders.episode.number = MAX(strata_now_ms(), orders.episode.number + 1);
        orders.episode.awaited = renewed;
    }
    if (judgement.verdict == VERDICT_HUNG || renewed) {
        orders.episode.job = strata_world_identity();
        judge_order(node_directory(), PULSE_ORDER(orders, episode));
    } else if (judgement.verdict == VERDICT_RECORDED && hang.ends) {
        orders.end = strata_now_ms();
        judge_order(node_directory(), PULSE_ORDER(orders, end));
    } else if (judgement.verdict == VERDICT_RECORDED && !told) {
        tell("strata: no MPI operation has completed for %.3g s%s; see `strata report %s`\n",
             (double)hang.after_ms / 1000, judgement.awaited ? "" : ", and all ranks compute",
             quoted_directory());
        told = true;
    } else if (judgement.unseen > 0 && judgement.awaited) {
        tell_of_unseen(judgement.unseen);
    }
}

/* It wakes as the time runs out, and then often for a while, as the verdict takes several ticks. */
static uint64_t next_pause_ms(uint64_t tick_ms)
{
    if (watch.idle_ms < hang.after_ms)
        return MAX(SHORTEST_TICK_MS, MIN(tick_ms, hang.after_ms - watch.idle_ms));
    bool busy = (watch.flags & WAITS_STILL) ? strata_now_ms() - sampled_ms < HURRY_MS
                                            : watch.idle_ms - hang.after_ms < HURRY_MS;
    return busy || judge_is_hasty ? MIN(tick_ms, HURRIED_TICK_MS) : tick_ms;
}

static void *keep_watch(void *context)
{
    uint64_t tick_ms = MAX(SHORTEST_TICK_MS, MIN(LONGEST_TICK_MS, hang.after_ms / 16));
    uint64_t then = strata_now_ms();
    for (uint64_t pause = MIN(tick_ms, FIRST_TICK_MS);; pause = next_pause_ms(tick_ms)) {
        static bool joined;
        pause_ms(pause);
        if (life == SIDE_STOPPING)
            node_publish((pulse_t){.flags = PULSE_FINISHED});
        if (side_thread_ends(&life))
            return context;
        if (!joined) {
            joined = node_join() && node_orders(&obeyed);
            obeyed.sample = 0;
        }
        /* Time for which the whole process was suspended does not count. */
        uint64_t now = strata_now_ms(), elapsed_ms = MIN(now - then, tick_ms + STEADY_MS / 2);
        then = now;
        if (!joined)
            continue;
        bool news = count_time(elapsed_ms);
        news |= draw_if_steady(elapsed_ms);
        news |= hear_neighbours();
        news |= obey();
        if (news)
            strata_record_flush();
        publish();
        judge();
    }
}

void watchdog_start(void)
{
    side_thread_start(&life, "strata-watchdog", keep_watch);
}

void watchdog_stop(void)
{
    if (side_thread_stop(&life))
        node_publish((pulse_t){.flags = PULSE_FINISHED});
}
