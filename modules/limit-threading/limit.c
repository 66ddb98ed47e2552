/* The module `limit-threading`: caps or forces the thread level that MPI is asked for. */
#include <pnmpi/debug_io.h>
#include <stdlib.h>
#include <strata/module.h>
#include <strings.h>

#define LEVEL_NAMES "single funneled serialized multiple"

enum {
    LEVELS = 4,
    UNFORCED = LEVELS /* the choice "off" */
};

static const char *const names[LEVELS] = {"single", "funneled", "serialized", "multiple"};
static const int levels[LEVELS] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                   MPI_THREAD_MULTIPLE};

typedef struct limit_config {
    int cap;
    int forced;
} limit_config_t;

static const strata_option_t options[] = {
    {.name = "thread-level",
     .type = STRATA_OPT_CHOICE,
     .fallback = "multiple",
     .help = "The highest level to ask for. PNMPI_THREADING_LEVEL overrides it.",
     .offset = offsetof(limit_config_t, cap),
     .choices = LEVEL_NAMES},
    {.name = "force-thread-level",
     .type = STRATA_OPT_CHOICE,
     .fallback = "off",
     .help = "The level to ask for, in MPI_Init too. PNMPI_FORCE_THREADING_LEVEL overrides it.",
     .offset = offsetof(limit_config_t, forced),
     .choices = LEVEL_NAMES " off"},
    {0},
};

static limit_config_t config;

static int init_forced(int *argc, char ***argv, int *provided)
{
    int level = levels[config.forced];
    int error = PMPI_Init_thread(argc, argv, level, provided);
    if (error == MPI_SUCCESS && provided != NULL && *provided != level)
        PNMPI_Warning("MPI threading level %d should be enforced, but MPI provides only %d.\n",
                      level, *provided);
    return error;
}

STRATA_API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (config.forced != UNFORCED) {
        PNMPI_Debug(PNMPI_DEBUG_CALL,
                    "Application asked for MPI threading level %d, but %d should be enforced.\n",
                    required, levels[config.forced]);
        return init_forced(argc, argv, provided);
    }
    /* What is above all levels is a mistake, and for the library to report. */
    if (required > levels[config.cap] && required <= MPI_THREAD_MULTIPLE) {
        required = levels[config.cap];
        PNMPI_Debug(PNMPI_DEBUG_CALL, "Limiting the threading level to %d.\n", required);
    }
    return PMPI_Init_thread(argc, argv, required, provided);
}

STRATA_API int MPI_Init(int *argc, char ***argv)
{
    int provided;
    if (config.forced == UNFORCED)
        return PMPI_Init(argc, argv);
    PNMPI_Debug(PNMPI_DEBUG_CALL,
                "Application didn't initialize MPI multithreaded. "
                "MPI threading level %d will be enforced.\n",
                levels[config.forced]);
    return init_forced(argc, argv, &provided);
}

static strata_status_t read_variable(strata_instance_t *self, const char *variable, int *choice)
{
    const char *value = getenv(variable);
    if (value == NULL || *value == '\0')
        return STRATA_OK;
    for (int i = 0; i < LEVELS; i++) {
        if (strcasecmp(value, names[i]) == 0) {
            *choice = i;
            return STRATA_OK;
        }
    }
    strata_fail(self, NULL, "%s is '%s', which is no thread level", variable, value);
    strata_hint(self, "it must be one of single, funneled, serialized or multiple");
    return STRATA_ERR_FAILED;
}

static strata_status_t limit_open(strata_instance_t *self, const void *given)
{
    config = *(const limit_config_t *)given;
    strata_status_t status = read_variable(self, "PNMPI_THREADING_LEVEL", &config.cap);
    if (status != STRATA_OK)
        return status;
    return read_variable(self, "PNMPI_FORCE_THREADING_LEVEL", &config.forced);
}

/* clang-format off */
STRATA_MODULE(limit-threading, .summary = "Cap or force the thread level that MPI is asked for.",
              .options = options, .config_size = sizeof(limit_config_t), .open = limit_open);
