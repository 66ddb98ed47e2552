/* The judge, the monitor and `strata stacks` among the pulse files of thousands of nodes. The
 * kernel counts the files that they open. */
#include "tests/report/fixture.h"

#include "modules/hang/judge.h"
#include "tool/launch/listener.h"
#include "tool/launch/roll_call.h"

#include <sys/inotify.h>
#include <sys/param.h>

enum {
    NODES = 8192,
    PER_NODE = 4,
    RANKS = NODES * PER_NODE,
    JOB = 7,
    TICK_MS = 500,
    STUCK = PULSE_WAITING | PULSE_IDLE | PULSE_STILL,
};

static int watcher;
static uint64_t now_ms = 1000;

static uint64_t files_opened(void)
{
    _Alignas(struct inotify_event) char events[1 << 16];
    uint64_t count = 0;
    for (ssize_t size; (size = read(watcher, events, sizeof(events))) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct inotify_event *event = (const struct inotify_event *)(events + at);
            assert_false(event->mask & IN_Q_OVERFLOW);
            count += event->len > 0;
            at += (ssize_t)(sizeof(*event) + event->len);
        }
    }
    return count;
}

static int open_node(unsigned node)
{
    char name[32];
    snprintf(name, sizeof(name), "node-%u" PULSE_SUFFIX, node);
    return open(name, O_RDWR | O_CREAT, 0600);
}

/* Each node has a clock of its own. */
static void beat(unsigned node, uint32_t flags, uint64_t moves, uint64_t sampled)
{
    pulse_t pulses[PER_NODE];
    for (unsigned i = 0; i < PER_NODE; i++) {
        pulses[i] = (pulse_t){.job = JOB,
                              .stamp_ms = now_ms + node * UINT64_C(1000003),
                              .moves = moves,
                              .sampled = sampled,
                              .rank = node * PER_NODE + i,
                              .pid = 100 + i,
                              .flags = flags,
                              .accounted = PER_NODE};
        pulses[i].check = pulse_check(&pulses[i]);
    }
    int fd = open_node(node);
    assert_int_equal(pwrite(fd, pulses, sizeof(pulses), PULSE_FIRST_OFFSET), sizeof(pulses));
    close(fd);
    files_opened();
}

static void beat_all_but(unsigned except, uint32_t flags)
{
    now_ms++;
    for (unsigned node = 0; node < NODES; node++)
        if (node != except)
            beat(node, flags, 1, 0);
}

static pulse_orders_t orders_of(unsigned node)
{
    pulse_orders_t orders;
    int fd = open_node(node);
    assert_int_equal(pread(fd, &orders, sizeof(orders), 0), sizeof(orders));
    close(fd);
    files_opened();
    return orders;
}

static int make_nodes(void **state)
{
    int failed = enter_directory(state);
    watcher = inotify_init1(IN_NONBLOCK);
    return failed || inotify_add_watch(watcher, ".", IN_OPEN) < 0;
}

static uint64_t opened; /* by the judge */

static judgement_t step(bool restart, uint64_t size)
{
    now_ms += TICK_MS;
    judgement_t judgement = judge_step(&(judge_case_t){".", JOB, size, now_ms, restart});
    uint64_t files = files_opened();
    assert_in_range(files, 1, JUDGE_HASTY_FILES);
    opened += files;
    return judgement;
}

/* The nodes beat once for each round, which is the least that they must. */
static judgement_t await_word(unsigned frozen, uint32_t flags, uint64_t size)
{
    judgement_t judgement = {0};
    for (int i = 0; i < 4 * NODES / JUDGE_HASTY_FILES + 8; i++) {
        judgement = step(false, size);
        if (judgement.verdict != VERDICT_NONE || judgement.unseen > 0)
            break;
        if (!judgement.hasty)
            beat_all_but(frozen, flags);
    }
    return judgement;
}

static void the_judge_watches_one_node_that_works_and_then_finds_the_hang(void **state)
{
    (void)state;
    enum {
        WORKER = 5000
    };
    beat_all_but(WORKER, STUCK);
    for (uint64_t tick = 0; tick < 200; tick++) {
        beat(WORKER, 0, tick, 0);
        if (tick == 100)
            opened = 0;
        assert_int_equal(step(tick == 0, RANKS).verdict, VERDICT_NONE);
    }
    assert_int_equal(opened, 100);

    opened = 0;
    beat_all_but(NODES, STUCK);
    assert_int_equal(await_word(NODES, STUCK, RANKS).verdict, VERDICT_HUNG);
    assert_in_range(opened, NODES, 3 * NODES);

    pulse_orders_t orders = {.episode = {JOB, 9, 1}};
    judge_order(".", PULSE_ORDER(orders, episode));
    files_opened();
    beat_all_but(NODES, STUCK | PULSE_DECLARED);
    for (int i = 0; i < NODES / JUDGE_HASTY_FILES; i++)
        step(false, RANKS);
    for (unsigned node = 0; node < NODES; node += 97)
        assert_int_equal(orders_of(node).episode.number, 9);
    assert_int_equal(await_word(NODES, STUCK | PULSE_DECLARED, RANKS).verdict, VERDICT_RECORDED);

    for (int i = 0; i < 8 * NODES / JUDGE_HASTY_FILES; i++)
        step(false, RANKS);
    opened = 0;
    step(false, RANKS);
    assert_in_range(opened, 1, JUDGE_IDLE_FILES);
}

static void a_node_that_does_not_beat_or_is_not_seen_prevents_a_verdict(void **state)
{
    (void)state;
    beat_all_but(NODES, STUCK);
    step(true, RANKS);
    judgement_t judgement = await_word(77, STUCK, RANKS);
    assert_true(judgement.verdict == VERDICT_NONE && judgement.unseen == 0);
    judgement = await_word(NODES, STUCK, RANKS + 3);
    assert_true(judgement.verdict == VERDICT_NONE && judgement.unseen == 3);
}

static void count_pause(const pulses_t *heard, void *pauses)
{
    (void)heard;
    assert_int_equal(files_opened(), LISTENER_SLICE);
    ++*(unsigned *)pauses;
}

static void the_monitor_reads_in_slices_and_heeds_only_waits_that_last(void **state)
{
    (void)state;
    unsigned pauses = 0;
    listener_t listener = {.directory = ".", .pause = count_pause, .context = &pauses};
    beat_all_but(NODES, 0);
    for (uint64_t round = 0; round < 3; round++) {
        beat(9, PULSE_WAITING, MIN(round, 1), 0);
        assert_int_equal(listener_round(&listener).digest != 0, round == 2);
    }
    assert_int_equal(pauses, 3 * (NODES / LISTENER_SLICE - 1));
    free(listener.waits);
}

static void a_roll_call_returns_only_to_nodes_that_have_not_answered(void **state)
{
    (void)state;
    beat_all_but(NODES, PULSE_FINISHED);
    beat(9, 0, 1, 0);
    /* The kernel queues 16,384 events. */
    for (unsigned node = NODES / 2; node < NODES; node++) {
        char name[32];
        snprintf(name, sizeof(name), "node-%u" PULSE_SUFFIX, node);
        assert_int_equal(unlink(name), 0);
    }
    roll_call_t call = roll_call(".");
    assert_in_range(files_opened(), NODES / 2, NODES + 40);
    assert_true(ranks_size(&call.awaited) == PER_NODE &&
                ranks_first(&call.awaited) == 9 * PER_NODE);
    assert_int_equal(orders_of(9).sample, 0);
    ranks_free(&call.awaited);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_judge_watches_one_node_that_works_and_then_finds_the_hang),
        cmocka_unit_test(a_node_that_does_not_beat_or_is_not_seen_prevents_a_verdict),
        cmocka_unit_test(the_monitor_reads_in_slices_and_heeds_only_waits_that_last),
        cmocka_unit_test(a_roll_call_returns_only_to_nodes_that_have_not_answered),
    };
    return cmocka_run_group_tests(tests, make_nodes, leave_directory);
}
