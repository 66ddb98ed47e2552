/* The module `wait-for-debugger`: says where each rank runs, and leaves time to attach to it. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/module.h>
#include <time.h>
#include <unistd.h>

static long seconds = -1; /* not to wait */

static void sleep_through_signals(void)
{
    struct timespec left = {.tv_sec = seconds};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static int announce(int error)
{
    char host[HOST_NAME_MAX + 1] = "";
    int rank = strata_world_rank();
    if (error != MPI_SUCCESS)
        return error;
    if (gethostname(host, sizeof(host) - 1) != 0)
        host[0] = '\0';
    printf("Rank %d%s%s has pid %ld.\n", rank, host[0] != '\0' ? " at " : "", host, (long)getpid());
    if (seconds >= 0 && rank == 0)
        printf("Waiting for %ld seconds ...\n", seconds);
    fflush(stdout);
    if (seconds < 0)
        return error;

    sleep_through_signals();
    if (rank == 0) {
        fputs("Done waiting.\n", stdout);
        fflush(stdout);
    }
    return error;
}

STRATA_API int MPI_Init(int *argc, char ***argv)
{
    return announce(PMPI_Init(argc, argv));
}

STRATA_API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return announce(PMPI_Init_thread(argc, argv, required, provided));
}

static strata_status_t wait_open(strata_instance_t *self, const void *config)
{
    const char *value = getenv("WAIT_AT_STARTUP");
    char *end;
    (void)config;
    if (value == NULL || *value == '\0')
        return STRATA_OK;
    seconds = strtol(value, &end, 10);
    if (*end == '\0' && seconds >= 0 && seconds <= INT_MAX)
        return STRATA_OK;
    strata_fail(self, NULL, "WAIT_AT_STARTUP is '%s', which is no number of seconds", value);
    strata_hint(self, "set it to a whole number, such as 30, or unset it");
    return STRATA_ERR_FAILED;
}

/* clang-format off */
STRATA_MODULE(wait-for-debugger,
              .summary = "Print each rank's host and pid, and wait WAIT_AT_STARTUP seconds.",
              .open = wait_open);
