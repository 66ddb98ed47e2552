/* A signal that does reach a sleeping thread must not end its call. No test of a whole job can
 * bring that about, so this one takes the module's code itself. */
#include "core/run/peek.c"          // NOLINT(bugprone-suspicious-include)
#include "modules/stacks/machine.c" // NOLINT(bugprone-suspicious-include)
#include "modules/stacks/memory.c"  // NOLINT(bugprone-suspicious-include)

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/time.h>

static volatile sig_atomic_t signals;
static int ends[2];

bool strata_binary_find(uintptr_t address, strata_binary_t *binary)
{
    (void)address;
    (void)binary;
    return false;
}

static void on_alarm(int number, siginfo_t *info, void *context)
{
    (void)info;
    machine_restart_call(number, context);
    if (++signals % 10 == 0)
        (void)!write(ends[1], "", 1);
}

/* Waits for the tenth signal. */
static int wait_under_signals(void)
{
    signals = 0;
    assert_int_equal(pipe(ends), 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    int ready = poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, -1);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return ready;
}

static void an_interrupted_wait_is_made_again(void **state)
{
    (void)state;
#if !defined(__x86_64__)
    skip();
#endif
    assert_int_equal(wait_under_signals(), 1);
}

static void memory_that_is_not_there_ends_a_copy(void **state)
{
    (void)state;
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes[64];
    assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
    uintptr_t edge = (uintptr_t)pages + page;
    assert_int_equal(strata_peek(bytes, edge - 10, sizeof(bytes)), 10);
    assert_int_equal(copy_pages(bytes, edge - 10, sizeof(bytes)), 10);
    assert_int_equal(strata_peek(bytes, 0, sizeof(bytes)), 0);
    assert_int_equal(copy_pages(bytes, 0, sizeof(bytes)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_interrupted_wait_is_made_again),
                                       cmocka_unit_test(memory_that_is_not_there_ends_a_copy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
