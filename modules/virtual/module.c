/* The module `virtual`: gives each program of a launch a world of its own. */
#include "virtual.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

STRATA_API const char *PNMPI_ModuleName = "virtualization";

MPI_Comm virtual_world;
strata_instance_t *virtual_self;

static uint64_t jobs = 1;

static const strata_option_t options[] = {
    {.name = "jobs",
     .type = STRATA_OPT_STRING,
     .fallback = "name",
     .help = "How many worlds to split each program's ranks into; `name` is one per program."},
    {0},
};

static int enter_world(int error, char ***argv)
{
    windows_after_init();
    if (error != MPI_SUCCESS || virtual_world != MPI_COMM_WORLD)
        return error;
    bool named = argv != NULL && *argv != NULL && **argv != NULL;
    error = worlds_create(named ? **argv : program_invocation_name, jobs, &virtual_world);
    if (error == MPI_SUCCESS)
        error = LIBRARY(Comm_set_name)(virtual_world, "MPI_COMM_WORLD");
    if (error == MPI_SUCCESS)
        error = errors_start();
    return error == MPI_SUCCESS ? attributes_start() : error;
}

STRATA_API int MPI_Init(int *argc, char ***argv)
{
    windows_before_init();
    return enter_world(PMPI_Init(argc, argv), argv);
}

STRATA_API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    windows_before_init();
    return enter_world(PMPI_Init_thread(argc, argv, required, provided), argv);
}

static strata_status_t virtual_open(strata_instance_t *self, const void *config)
{
    const char *value = *(const char *const *)config;
    virtual_self = self;
    virtual_world = MPI_COMM_WORLD;
    if (strcasecmp(value, "name") == 0)
        return STRATA_OK;

    /* A process that no known launcher has started believes itself alone. */
    char *end;
    int ranks = strata_world_size();
    long long count = strtoll(value, &end, 10);
    jobs = (uint64_t)count;
    if (*end != '\0' || count < 1 || count > INT_MAX)
        strata_fail(self, "jobs", "'%s' is no number of worlds", value);
    else if (ranks > 1 && count > ranks)
        strata_fail(self, "jobs", "cannot make %lld worlds of %d ranks", count, ranks);
    else
        return STRATA_OK;
    strata_hint(self, "give a number from 1 to that of the ranks, or 'name'");
    return STRATA_ERR_FAILED;
}

STRATA_MODULE(virtual, .summary = "Give each program, or each share of its ranks, its own world.",
              .options = options, .config_size = sizeof(const char *),
              .flags = STRATA_MODULE_ESSENTIAL, .order = 1000, .open = virtual_open);
