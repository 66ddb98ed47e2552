/* The sanitizers' settings. They are compiled in, so that they hold in a process whose environment
 * a launcher or a test has cleared. With OWN_PROGRAM they are for Strata's programs and the unit
 * tests; without it, for other people's programs that Strata is loaded into. */

#include <stdlib.h>

#ifndef REPORTS
#define REPORTS "."
#endif

#define EXPORTED __attribute__((visibility("default")))
#define COMMON "log_path='" REPORTS "/report' log_exe_name=1 allocator_may_return_null=1 "

#ifdef OWN_PROGRAM
#define PROGRAM "handle_abort=1 handle_sigill=1 "
#define LEAKS "detect_leaks=1 detect_stack_use_after_return=1 "
#else
/* Its signals are for Strata to handle, and its leaks are its own. */
#define PROGRAM "handle_segv=0 handle_sigbus=0 handle_sigfpe=0 use_sigaltstack=0 "
#define LEAKS "detect_leaks=0 "
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier) */

/* Two instances of a module are copies of one file, with the same names. */
EXPORTED const char *__asan_default_options(void)
{
    return COMMON PROGRAM LEAKS "verify_asan_link_order=0 detect_odr_violation=0 "
                                "quarantine_size_mb=32";
}

/* GCC's UBSan writes to stderr when it runs beside ASan. Only its summary reaches the log. */
EXPORTED const char *__ubsan_default_options(void)
{
    return COMMON "print_summary=1 report_error_type=1 print_stacktrace=1";
}

/* MPI libraries order their threads by atomics that it cannot see, so their memcpy would race. */
EXPORTED const char *__tsan_default_options(void)
{
    return COMMON PROGRAM "ignore_noninstrumented_modules=1 exitcode=0 atexit_sleep_ms=0 "
                          "second_deadlock_stack=1 history_size=4";
}

#ifdef OWN_PROGRAM
/* In `strata merge` under a launcher, the MPI's leaks would be taken for ours. */
EXPORTED int __lsan_is_turned_off(void)
{
    return getenv("PMI_RANK") != NULL || getenv("PMIX_RANK") != NULL;
}
#endif

/* NOLINTEND(bugprone-reserved-identifier) */
